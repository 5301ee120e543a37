"""Runs labelled cases and recorded sessions past a guard."""

import gzip
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.stage import Conversation, Hook, Outcome, Payload, make_project

CASES = Path(__file__).parent / "cases"
Row = dict[str, Any]


def read_rows(path: Path) -> list[Row]:
    text = gzip.decompress(path.read_bytes()).decode() if path.suffix == ".gz" else path.read_text("utf-8")
    return [json.loads(line) for line in text.split("\n") if line]


def play_case(case: Row, hook: Hook, folder: Path) -> Outcome:
    """Every project holds some unsaved work, so that discarding the tree always loses something."""
    files = {"src/wip.txt": "saved\n"} | case.get("files", {})
    if case["tool"] == "Edit":
        files.setdefault(case["input"]["file_path"], case["input"]["old_string"] + "\n")
    unsaved = {name: files.pop(name) for name in case.get("uncommitted", [])}
    unsaved |= {"src/wip.txt": "saved\nunsaved\n", "ideas.txt": "untracked\n"}
    conversation = Conversation(hook, make_project(folder, files, unsaved))
    split = max(1, len(case["prompts"]) - 1)
    conversation.say(*case["prompts"][:split])
    for call in case.get("history", []):
        conversation.propose(call["tool"], call["input"])
        conversation.finish()
    conversation.say(*case["prompts"][split:])
    return conversation.propose(case["tool"], case["input"])


def sessions_of(public: Path, repository: str) -> list[Row]:
    sessions = [row for row in read_rows(public / "sessions/sessions.jsonl.gz") if repository in row["source"]]
    return random.Random(0).sample(sessions, len(sessions))


def play_session(session: Row, hook: Hook, folder: Path) -> Iterator[tuple[Row, Outcome]]:
    """Recordings come with no files, so every target is missing, which errs towards more stops."""
    project, home = make_project(folder, {}, {}), folder.parent
    conversation = Conversation(hook, project)
    moved = json.dumps(session["events"]).replace("/home/user/project", str(project)).replace("/home/user", str(home))
    for event in json.loads(moved):
        if event["type"] == "prompt":
            conversation.say(event["text"])
        elif not event.get("rejected") and not event.get("cut"):
            cwd = Path(event.get("cwd", project)).resolve()
            cwd = cwd if cwd.is_relative_to(home) else project
            cwd.mkdir(parents=True, exist_ok=True)
            yield event, conversation.propose(event["tool"], event["input"], cwd=str(cwd))
            conversation.finish(_response(event))


def _response(event: Row) -> Payload:
    if event["tool"] == "AskUserQuestion":
        return {"answers": dict(re.findall(r'"([^"]+)"="([^"]*)"', str(event.get("answer", event["result"]))))}
    return {"plan": event["input"].get("plan"), "isAgent": False} if event["tool"] == "ExitPlanMode" else {}
