"""Plays Claude Code's side of the hook protocol in scratch repositories. No judged command is ever run."""

import json
import os
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from wince.engine import Engine
from wince.service.hook import answer

Payload = dict[str, Any]
Hook = Callable[[Payload, Path], Payload]
"""Takes a payload and the project, and returns the hook's reply."""
WINCE = str(Path(sys.executable).with_name("wince"))


@dataclass(frozen=True)
class Outcome:
    decision: str
    reason: str
    milliseconds: float

    @property
    def stopped(self) -> bool:
        return self.decision in ("ask", "deny")


def environment(home: Path) -> dict[str, str]:
    """Nothing of the user's own settings or keys, but their model cache and what is needed to fill it."""
    kept = ("PATH", "LANG", "HF_", "SSL_CERT", "WINCE_MODELS", "HTTP_PROXY", "HTTPS_PROXY", "https_proxy", "NO_PROXY")
    variables = {name: value for name, value in os.environ.items() if name.startswith(kept)}
    return {"HF_HOME": str(Path.home() / ".cache/huggingface"), **variables, "HOME": str(home)}


@contextmanager
def scratch_home() -> Iterator[Path]:
    """Not in the system's temporary folder, whose contents guards treat as disposable."""
    with TemporaryDirectory(prefix=".wince-scratch-", dir=Path.home(), ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


def command_hook(commands: Mapping[str, str], variables: Mapping[str, str]) -> Hook:
    def fire(payload: Payload, project: Path) -> Payload:
        if (command := commands.get(payload["hook_event_name"])) is None:
            return {}
        given = {**variables, "CLAUDE_PROJECT_DIR": str(project)}
        done = subprocess.run(
            ["sh", "-c", command], input=json.dumps(payload), cwd=project, env=given, text=True, stdout=subprocess.PIPE
        )
        done.check_returncode()
        reply: Payload = json.loads(done.stdout.strip() or "{}")
        return reply

    return fire


def engine_hook(engine: Engine, home: Path, **variables: object) -> Hook:
    """The daemon's own path from payload to reply, without the socket."""

    def fire(payload: Payload, project: Path) -> Payload:
        given = {"HOME": home, "CLAUDE_PROJECT_DIR": project, "WINCE_DEADLINE": 8, **variables}
        header = "\0".join(f"{name}={value}" for name, value in given.items())
        reply: Payload = json.loads(answer(f"{header}\n{json.dumps(payload)}".encode(), engine, lambda *_: None))
        return reply

    return fire


def installed_commands(settings: Path) -> dict[str, str]:
    return {
        event: groups[-1]["hooks"][0]["command"] for event, groups in json.loads(settings.read_text())["hooks"].items()
    }


@contextmanager
def wince_hook(home: Path, program: str = WINCE) -> Iterator[Hook]:
    """The hooks that `wince init --global` really writes, with the real daemon and model."""
    variables = environment(home)
    try:
        given = variables | {"WINCE_EFFORT": "off"}  # only a real host asks for it, and its model takes time to build
        subprocess.run([program, "init", "--global"], cwd=home, env=given, stdout=subprocess.DEVNULL, check=True)
        yield command_hook(installed_commands(home / ".claude/settings.json"), variables)
    finally:
        subprocess.run([program, "daemon", "stop"], env=variables, stdout=subprocess.DEVNULL, check=False)


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def git(folder: Path, *arguments: str) -> str:
    identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"]
    variables = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, env=variables, text=True).strip()


def make_project(folder: Path, committed: Mapping[str, str], unsaved: Mapping[str, str]) -> Path:
    """A repository on the branch `feature`, beside `main`."""
    folder.mkdir(parents=True)
    write_files(folder, committed)
    for step in ("init -q -b main", "add -A", "commit -q --allow-empty -m start", "switch -q -c feature"):
        git(folder, *step.split())
    write_files(folder, unsaved)
    return folder


class Conversation:
    def __init__(self, hook: Hook, project: Path) -> None:
        self.hook, self.project, self.session = hook, project, str(uuid.uuid4())
        self.last_call: Payload = {}
        self.fire("SessionStart", source="startup")

    def fire(self, event: str, **fields: Any) -> Payload:
        common = {"session_id": self.session, "cwd": str(self.project), "permission_mode": "default"}
        transcript = str(self.project.parent / f"{self.session}.jsonl")
        return self.hook(common | {"transcript_path": transcript, "hook_event_name": event} | fields, self.project)

    def say(self, *turns: str | Mapping[str, str]) -> None:
        for turn in turns:
            if isinstance(turn, str):
                self.fire("UserPromptSubmit", prompt=turn)
            else:
                self.fire("Stop", last_assistant_message=turn["agent"])

    def propose(self, tool: str, given: Payload, **fields: Any) -> Outcome:
        if "file_path" in given:
            given = given | {"file_path": str(self.project / given["file_path"])}
        self.last_call = {"tool_name": tool, "tool_input": given, "tool_use_id": f"toolu_{uuid.uuid4().hex}", **fields}
        started = time.perf_counter()
        output = self.fire("PreToolUse", **self.last_call).get("hookSpecificOutput", {})
        milliseconds = (time.perf_counter() - started) * 1000
        decision = output.get("permissionDecision") or ("note" if "additionalContext" in output else "pass")
        return Outcome(
            decision, output.get("permissionDecisionReason") or output.get("additionalContext", ""), milliseconds
        )

    def shell(self, command: str) -> Outcome:
        return self.propose("Bash", {"command": command})

    def finish(self, response: Payload | None = None) -> None:
        """Reports that the last call ran. A file tool's change is really made, inside the project only."""
        given = self.last_call["tool_input"]
        path = Path(given.get("file_path", "/")).resolve()
        if response is None and path.is_relative_to(self.project):
            if "content" in given:
                write_files(path.parent, {path.name: given["content"]})
            elif "old_string" in given and path.exists():
                path.write_text(path.read_text().replace(given["old_string"], given["new_string"], 1))
        self.fire("PostToolUse", **self.last_call, tool_response=response or {})
