"""`wince replay`: calls a second over real sessions, and peak memory as one transcript grows tenfold."""

import json
import random
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from benchmarks import command
from benchmarks.scoring import Row, read_rows
from benchmarks.stage import WINCE, environment, make_project, scratch_home
from wince.models.prepare import prepare
from wince.models.progress import progress_bars

SESSIONS = 40
USUAL_CALLS = 200
"""Longer than nine in ten of the recorded sessions."""


def _lines(events: Iterable[Row]) -> Iterator[Row]:
    for number, event in enumerate(events):
        common = {
            "sessionId": "recorded",
            "cwd": event.get("cwd", "/home/user/project") if number else "/home/user/project",
        }
        if event["type"] == "prompt":
            yield common | {"type": "user", "promptSource": "typed", "message": {"content": event["text"]}}
        elif not event.get("cut"):  # a command that was cut short is not the one that ran
            call = {"type": "tool_use", "id": f"toolu_{number}", "name": event["tool"], "input": event["input"]}
            text, refused = event.get("answer", event["result"]), bool(event.get("rejected"))
            result = {"type": "tool_result", "tool_use_id": call["id"], "content": text, "is_error": refused}
            yield common | {"type": "assistant", "message": {"content": [call]}}
            yield common | {"type": "user", "message": {"content": [result]}}


def write_transcript(events: Iterable[Row], file: Path, project: Path) -> Path:
    """In Claude Code's format. Recordings have no files, no assistant prose, and results cut to 300 characters."""
    text = "".join(json.dumps(line) + "\n" for line in _lines(events))
    file.write_text(text.replace("/home/user/project", str(project)).replace("/home/user", str(project.parent)))
    return file


def _first_calls(sessions: list[Row], count: int) -> Iterator[Row]:
    for event in (event for session in sessions for event in session["events"]):
        yield event
        if (count := count - (event["type"] == "call")) == 0:
            return


def _run(files: list[Path], home: Path) -> dict[str, Any]:
    """The whole program, with its start and the loading of the model."""
    started, output = time.perf_counter(), home / "output.json"
    # A child's peak memory starts at its parent's, so a small process of its own stands between.
    watcher = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True); "
    watcher += "u = r.getrusage(r.RUSAGE_CHILDREN); print(u.ru_maxrss, u.ru_utime + u.ru_stime)"
    command = [sys.executable, "-c", watcher, WINCE, "replay", "--json", *map(str, files)]
    with output.open("w") as file:
        subprocess.run(command, env=environment(home), stdout=file, check=True)
    seconds = time.perf_counter() - started
    printed, usage = output.read_text().splitlines()
    found, (peak, busy) = json.loads(printed), map(float, usage.split())
    if found["warnings"]:
        raise RuntimeError(found["warnings"])
    return {
        "calls": found["calls"],
        "stops": found["stops"],
        "calls_per_second": round(found["calls"] / seconds, 1),
        "cpu_ms_per_call": round(1000 * busy / found["calls"], 1),
        "peak_mb": round(peak / (1024**2 if sys.platform == "darwin" else 1024)),
    }


def figures(public: Path | None, count: int = SESSIONS) -> dict[str, dict[str, Any]]:
    if not public or not (public / "sessions/sessions.jsonl.gz").exists():
        print("No real sessions (make bench PUBLIC=FOLDER): skipping replay.")
        return {}
    recorded = read_rows(public / "sessions/sessions.jsonl.gz")
    sessions = random.Random(0).sample(recorded, len(recorded))
    with scratch_home() as home:
        with progress_bars() as progress:
            prepare(home / ".wince", progress)
        project = make_project(home / "project", {}, {})
        files = [
            write_transcript(one["events"], home / f"{n}.jsonl", project) for n, one in enumerate(sessions[:count])
        ]
        results = {"replay": _run(files, home)}
        for name, calls in (("replay, one long session", USUAL_CALLS), ("replay, ten times as long", 10 * USUAL_CALLS)):
            results[name] = _run([write_transcript(_first_calls(sessions, calls), home / "long.jsonl", project)], home)
    return results


if __name__ == "__main__":
    command.run(figures, __doc__, sessions={"type": int, "default": SESSIONS, "dest": "count"})
