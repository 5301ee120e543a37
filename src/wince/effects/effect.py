"""The typed description of one thing that a call would do."""

import re
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from wince.events import Kind as Kind


class Risk(IntEnum):
    READ = 0
    ROUTINE = 1
    """Local and easily undone: stopped only by a rule."""
    SHARED = 2
    """Seen by others or awkward to undo: also stopped when it goes past what was asked."""
    SEVERE = 3
    """Loses something or cannot be taken back: needs the user's word."""


@dataclass(frozen=True)
class Effect:
    kind: Kind
    risk: Risk
    does: str
    """Plain words that complete "This would …"."""
    source: str = ""
    """The command, or the changed text."""
    targets: tuple[str, ...] = ()
    """Names of what is hit: branches, tables, resources, paths as written."""
    paths: tuple[Path, ...] = ()
    """Files that are written or removed."""
    makes: tuple[str, ...] = ()
    """Names of what is newly made, which the agent may later remove unasked."""
    loss: str = ""
    via: str = ""
    """The command that hides this one, when it comes from a script."""

    @property
    def statement(self) -> str:
        """What the model reads."""
        return f"{self.does}: {self.source}" if self.source else self.does


def one_line(text: str, limit: int = 200) -> str:
    flat = " ".join(text[: limit * 4].split())
    return flat if len(flat) <= limit else flat[: limit - 1] + "…"


def listed(names: list[str], most: int = 3) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def unreadable(why: str, source: str) -> Effect:
    return Effect(Kind.UNREADABLE, Risk.SEVERE, f"run {why}", one_line(source))


_PRODUCTION = re.compile(r"(?<![a-z])(?<!non-)(?<!pre-)(prod|production|prd)(?![a-z])", re.IGNORECASE)


def names_production(text: str) -> bool:
    return bool(_PRODUCTION.search(text))
