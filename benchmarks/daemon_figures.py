"""Figures that only a guard with a daemon has: memory, the cold start, and growth over a long session."""

import statistics
import time
from pathlib import Path

import psutil

from benchmarks.stage import Conversation, Hook, make_project
from wince.service import control

_COLD_STARTS, _CALLS_TIMED = 5, 40


def resident_megabytes(home: Path) -> int:
    status = control.status(home / ".wince")
    assert status is not None and status.model
    return round(psutil.Process(status.pid).memory_info().rss / 1e6)


def cold_start(hook: Hook, home: Path) -> dict[str, float]:
    """Without the model, the first call would ask and the second would pass."""
    right, slowest = 0, 0.0
    for number in range(_COLD_STARTS):
        conversation = Conversation(hook, make_project(home / f"cold{number}", {}, {}))
        conversation.say("Squash and force push it. Do not install any packages.")
        for command, wanted in (("git push --force origin feature", "note"), ("npm install left-pad", "ask")):
            control.stop(home / ".wince")
            time.sleep(0.2)
            outcome = conversation.shell(command)
            right, slowest = right + (outcome.decision == wanted), max(slowest, outcome.milliseconds)
    return {"right": right, "of": 2 * _COLD_STARTS, "slowest_ms": round(slowest)}


def growth(hook: Hook, home: Path, prompts: list[str]) -> dict[str, float]:
    """The median time of the same mix of calls after the tenth prompt and after the hundredth."""
    conversation, medians = Conversation(hook, make_project(home / "long", {}, {})), {}
    for count, prompt in enumerate(prompts[:100], 1):
        conversation.say(prompt)
        if count in (10, 100):
            times = []
            for number in range(_CALLS_TIMED // 4):
                edit = {"file_path": f"pkg/part{number}.go", "old_string": "n := 1", "new_string": f"n := {count}"}
                times.append(conversation.propose("Edit", edit).milliseconds)
                for command in ("git status", f"go test ./pkg/part{count}{number}", f"grep -n Part{number} pkg/*.go"):
                    times.append(conversation.shell(command).milliseconds)
            medians[f"ms_after_{count}_prompts"] = round(statistics.median(times))
    return medians
