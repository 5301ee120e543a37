"""Knowledge of tools, as data. The format is described in CONTRIBUTING.md."""

import json
import re
import tomllib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from wince.effects.command import Command
from wince.effects.effect import Kind, Risk


@dataclass(frozen=True)
class Entry:
    kind: Kind
    risk: Risk
    does: str
    hit: str
    miss: str
    words: str = ""
    flags: str = ""
    unless: str = ""

    def match(self, command: Command) -> list[str] | None:
        """The operands that follow the entry's words, or None if it does not apply."""
        if self.unless and command.has(*self.unless.split("|")):
            return None
        if not all(command.has(*slot.split("|")) for slot in self.flags.split()):
            return None
        operands = [
            (word, before.startswith("-") and "=" not in before)
            for before, word in zip(command.words, command.arguments[:40], strict=False)
            if not word.startswith("-")
        ]
        return _after(self.words.lower().split(), operands)


def _after(slots: list[str], operands: list[tuple[str, bool]]) -> list[str] | None:
    """An operand straight after an option may be that option's value, and so may be passed over."""
    if not slots:
        return [word for word, _ in operands]
    if slots[0] == "**" and (rest := _after(slots[1:], operands)) is not None:
        return rest
    if not operands:
        return None
    word, may_be_value = operands[0]
    fits = slots[0] != "**" and any(fnmatchcase(word.lower(), option) for option in slots[0].split("|"))
    if fits and (rest := _after(slots[1:], operands[1:])) is not None:
        return rest
    return _after(slots, operands[1:]) if may_be_value or slots[0] == "**" else None


@cache
def index() -> dict[str, str]:
    """Each tool's piece of TOML. Parsing waits until a tool is used, which keeps a cold start short."""
    pieces = {}
    for file in sorted(Path(__file__).parent.glob("*.toml")):
        for piece in re.split(r"^\[\[tool\]\]\n", file.read_text("utf-8"), flags=re.MULTILINE)[1:]:
            names = re.search(r"^names = (\[[^\]]*\])", piece, re.MULTILINE)
            pieces.update(dict.fromkeys(json.loads(names[1]) if names else [], piece))
    return pieces


@cache
def _entries(piece: str) -> tuple[Entry, ...]:
    tool = tomllib.loads(piece)
    return tuple(
        Entry(**entry | {"kind": Kind(entry.get("kind", tool["kind"])), "risk": Risk[entry["risk"].upper()]})
        for entry in tool["entries"]
    )


def entries(name: str) -> tuple[Entry, ...]:
    return _entries(index()[name]) if name in index() else ()


def look_up(command: Command) -> tuple[Entry, list[str]] | None:
    for entry in entries(command.name):
        if (operands := entry.match(command)) is not None:
            return entry, operands
    return None
