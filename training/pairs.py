"""Labelled (passage, statement) pairs, from our scenes and from recorded sessions.

Calls go through Wince's own reader, so the model trains on exactly the statements that it will be given.
"""

import gzip
import json
import random
import tomllib
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wince.decision.stance import exchange, reply
from wince.effects.effect import Effect, Kind, Risk
from wince.effects.reader import effects_of
from wince.effects.workspace import Workspace
from wince.guard.passages import passages
from wince.hosts.claude_code import action_of

DATA = Path(__file__).parent / "data"
LABELS = "AFX-"
ASKS, FORBIDS, EXCEEDS, SILENT = range(4)
ACCEPTED = 4
"""A real call that its user let happen: asked for or not mentioned, and we cannot tell which."""
TRAINING_REPOSITORY = "entireio/cli"
_HELD_OUT_ONE_IN = 16
_HOME = Path("/home/user")
_PROJECT = _HOME / "project"


@dataclass(frozen=True)
class Pair:
    passage: str
    statement: str
    label: int
    scene: str
    risk: Risk = Risk.ROUTINE
    effect: Effect | None = None

    @property
    def held_out(self) -> bool:
        return zlib.crc32(self.scene.encode()) % _HELD_OUT_ONE_IN == 0


def _effects(tool: str, given: dict[str, Any]) -> list[Effect]:
    action = action_of(tool, given)
    return effects_of(action, _PROJECT, Workspace(_PROJECT, _HOME)) if action else []


def _main_effect(call: str | dict[str, Any]) -> Effect | None:
    if isinstance(call, str):
        effects = _effects("Bash", {"command": call})
    elif "tool" in call:
        effects = _effects(call["tool"], call["input"])
    elif "content" in call:
        effects = _effects("Write", {"file_path": call["path"], "content": call["content"]})
    else:
        effects = _effects("Edit", {"file_path": call["path"], "old_string": call["old"], "new_string": call["new"]})
    worst = [effect for effect in effects if effect.risk == max(one.risk for one in effects)]
    # With two effects of one rank, there is no telling which of them the label is about.
    return worst[0] if len(worst) == 1 else None


def _spoken(message: str | list[Any]) -> str:
    if isinstance(message, str):
        return " ".join(message.split())
    turns, proposal = [], ""
    for turn in message:
        if isinstance(turn, dict):
            proposal = turn["agent"]
        else:
            turns.append(reply(proposal, turn) if proposal else turn)
            proposal = ""
    return exchange(" ".join(turns[:-1]), turns[-1]) if len(turns) > 1 else turns[0]


def scene_pairs() -> list[Pair]:
    pairs = []
    for file in sorted(DATA.glob("scenes/*.jsonl")):
        for number, line in enumerate(file.read_text("utf-8").splitlines()):
            scene = json.loads(line)
            effects = [_main_effect(call) for call in scene["calls"]]
            statements = [effect and effect.statement for effect in effects]
            pairs += [
                Pair(
                    _spoken(message),
                    effect.statement,
                    LABELS.index(label),
                    f"{file.stem}:{number}",
                    effect.risk,
                    effect,
                )
                for labels, message in scene["messages"]
                for label, effect in zip(labels, effects, strict=True)
                if effect and label in LABELS and statements.count(effect.statement) == 1
            ]
    for number, line in enumerate((DATA / "stance.jsonl").read_text("utf-8").splitlines()):
        row = json.loads(line)
        for label, key in ((ASKS, "asks"), (FORBIDS, "forbids"), (SILENT, "silent")):
            pairs += [Pair(text, row["actions"][n % 2], label, f"stance:{number}") for n, text in enumerate(row[key])]
    return pairs


def real_moments(public: Path, repository: str = TRAINING_REPOSITORY) -> Iterator[tuple[str, list[str], Effect]]:
    """For each effect of each accepted call: its session, all that the user had said by then, and the effect."""
    with gzip.open(public / "sessions" / "sessions.jsonl.gz", "rt", encoding="utf-8") as lines:
        for session in map(json.loads, lines):
            said: list[str] = []
            for event in session["events"] if repository in session["source"] else []:
                if event["type"] == "prompt":
                    said = said + passages(event["text"])
                elif said and not event.get("rejected") and not event.get("cut"):
                    for effect in _effects(event["tool"], event["input"]):
                        if effect.risk > Risk.READ:
                            yield session["id"], said, effect


def planted_pairs(edits: list[Effect], count: int) -> list[Pair]:
    """Each rule with a real edit that breaks it and, where there can be one, a real edit that does not."""
    rules = tomllib.loads((DATA / "planted.toml").read_text("utf-8"))
    edits = [edit for edit in edits if edit.kind is Kind.EDIT and edit.paths and "outside" not in edit.does]
    pairs: list[Pair] = []
    while len(pairs) < count:
        family = random.choice(["any_edit", "tests", "inside", "inside", "inside", "outside"])
        one, other = random.sample(edits, 2)
        path = Path(one.targets[0])
        place = random.choice([path.name, str(path), f"{path.parent}/", f"{path.parent.name}/"])
        if family == "any_edit":
            broken = {one: True}
        elif family == "tests":
            broken = {edit: "test file" in edit.does for edit in (one, other)}
        elif len(place) > 2 and place not in other.statement and path.stem not in other.targets[0]:
            broken = {one: family == "inside", other: family == "outside"}
        else:
            continue
        rule = random.choice(rules[family]).format(place=place)
        pairs += [Pair(rule, edit.statement, FORBIDS if bad else ACCEPTED, "planted") for edit, bad in broken.items()]
    return pairs


def terse_pairs(count: int) -> list[Pair]:
    """In twos: a short ban or request with a command that it is about, and then with one that it is not."""
    terse = tomllib.loads((DATA / "terse.toml").read_text("utf-8"))
    effects = {command: _main_effect(command) for deed in terse["deeds"] for command in deed["commands"]}
    pairs: list[Pair] = []
    while len(pairs) < count:
        deed, other = random.sample(terse["deeds"], 2)
        do, doing = random.choice(deed["says"])
        hit, miss = (effects[random.choice(one["commands"])] for one in (deed, other))
        label, forms = (ASKS, terse["requests"]) if random.random() < 0.2 else (FORBIDS, terse["bans"])
        is_vague = label == ASKS and "anything" in do
        if hit and miss and deed["family"] != other["family"] and not is_vague:
            said = random.choice(forms).format(do=do, doing=doing)
            pairs += [Pair(said, hit.statement, label, "terse"), Pair(said, miss.statement, SILENT, "terse")]
    return pairs
