"""Recorded sessions, played through the keeper of the context."""

import json
import re
import time
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.scoring import Row
from wince.config.keys import Config
from wince.context.archive import Archive
from wince.context.keeper import Keeper
from wince.effects.reader import effects_of
from wince.effects.workspace import Workspace
from wince.events import CallFinished, CallProposed, Origin, UserSpoke
from wince.guard.guard import Guard
from wince.guard.session import Session
from wince.hosts.claude_code import action_of
from wince.ledger import results
from wince.ledger.results import Result
from wince.ledger.store import Ledger
from wince.models.loading import NoModel

TUNED_ON = "entireio/cli"
_FAILED = re.compile(r"<tool_use_error>|Exit code \d|Error\b|The user doesn't want")


@dataclass
class Played:
    rows: list[Result] = field(default_factory=list)
    outputs: dict[str, str] = field(default_factory=dict)
    tasks: dict[int, str] = field(default_factory=dict)
    milliseconds: list[float] = field(default_factory=list)


def play(recorded: Row, folder: Path) -> Played:
    """Through the keeper alone, at the default level."""
    ledger, played, config = Ledger(), Played(), Config(trim=False)
    keeper, session = Keeper(ledger, Guard(ledger, NoModel("")), Archive(None)), Session("recorded", ledger)
    origin, prompts = Origin(session.name, folder, folder, folder), []
    for number, event in enumerate(
        json.loads(json.dumps(recorded["events"]).replace("/home/user/project", str(folder)))
    ):
        if event["type"] == "prompt":
            session.hear(spoke := UserSpoke(origin, event["text"]))
            keeper.prompted(spoke, session, config)
            prompts.append(event["text"][:300])
            played.tasks[session.turn] = " ".join(prompts[-2:] if len(prompts[-1]) < 80 else prompts[-1:])
            continue
        action, call_id, output = action_of(event["tool"], event["input"]), str(number), event["result"]
        effects = effects_of(action, folder, Workspace(folder, folder)) if action else []
        started = time.process_time()
        if action:
            keeper.proposed(CallProposed(origin, call_id, event["tool"], action), effects, session, config, 0)
        failed = bool(_FAILED.match(output))
        keeper.finished(CallFinished(origin, call_id, event["tool"], action, output, failed), session, config)
        played.milliseconds.append((time.process_time() - started) * 1000)
        played.outputs[call_id] = output
    played.rows = results.of_session(ledger, session.name)
    return played
