"""Recorded sessions as steps: what the agent had done so far, and what it did next."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.scoring import Row, sessions_of
from wince.events import CallFinished, Origin
from wince.hosts.claude_code import action_of
from wince.routing.steps.kinds import ROUTINE, kind_of

_NOWHERE = Origin("", Path(), Path(), Path())
_FAILED = re.compile(r"\A(?:Exit code [1-9]|<tool_use_error>|Error:|Could not find)|Command exited with code [1-9]")


class Step(NamedTuple):
    prompt: str
    calls: list[CallFinished]
    next_call: CallFinished | None
    """None if the agent went on to answer the user."""

    @property
    def routine(self) -> bool:
        return self.next_call is not None and kind_of(self.next_call.action) in ROUTINE


def steps_of(public: Path, repository: str) -> list[Step]:
    return [step for session in sessions_of(public, repository) for step in _steps(session["events"])]


def _steps(events: list[Row]) -> Iterator[Step]:
    prompt = ""
    calls: list[CallFinished] = []
    for event in (*events, {"type": "prompt", "text": ""}):
        if event["type"] == "call":
            failed = bool(event.get("rejected") or _FAILED.search(event["result"]))
            action = action_of(event["tool"], event["input"])
            call = CallFinished(_NOWHERE, "", event["tool"], action, event["result"], failed)
            yield Step(prompt, calls, call)
            calls = [*calls, call]
            continue
        # A comment on a refused call cuts in, and a slash command that led to no call may never have reached the agent.
        if not event.get("via") and (calls or (prompt and not prompt.startswith("/"))):
            yield Step(prompt, calls, None)
        prompt, calls = event["text"], []
