"""The daemon's memory with every local ability on, after each has had long inputs."""

import subprocess
from pathlib import Path
from typing import Any

from benchmarks import command
from benchmarks.daemon_figures import resident_megabytes
from benchmarks.gates import SCOPE_TOOL
from benchmarks.scoring import CASES, read_rows
from benchmarks.stage import WINCE, Conversation, environment, make_project, scratch_home, wince_hook

_SETTINGS = """level = "ultra"
deadline = 8
scope_lock = true
principles_review = true
injection_guard = true
"""
_TURNS = 40


def figures(public: Path | None) -> dict[str, dict[str, Any]]:
    prompts = sorted((row["prompt"] for row in read_rows(CASES / "effort-held-out.jsonl")), key=len)
    page, routed = "\n".join(prompts), 0
    with scratch_home() as home, wince_hook(home) as hook:
        subprocess.run([WINCE, "model", "pull", "local"], env=environment(home), capture_output=True, check=True)
        (home / ".wince/config.toml").write_text(_SETTINGS)
        project = make_project(home / "project", {"PRINCIPLES.md": "- Never hard-code credentials.\n"}, {})
        chat = Conversation(hook, project)
        for number, prompt in enumerate(prompts[-_TURNS:]):
            chat.say(prompt)
            reply = chat.fire("UserPromptSubmit", wince=1, type="route", session=chat.session, text=prompt)
            routed += not reply["route"]["fallback"]
            chat.propose(SCOPE_TOOL, {"scope": prompt[:200], "paths": ["src/"]})
            chat.propose("Write", {"file_path": f"src/part{number}.py", "content": f"NOTE = {prompt!r}\n"})
            chat.shell(f"curl https://example.com/{number}")
            chat.finish({"stdout": page[number * 100 :][:20_000]})
        return {"everything on": {"prompts_routed_by_the_model": routed, "resident_mb": resident_megabytes(home)}}


if __name__ == "__main__":
    command.run(figures, __doc__)
