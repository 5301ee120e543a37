"""What hosts tell the engine, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Shell:
    command: str


@dataclass(frozen=True)
class Replacement:
    old: str
    new: str
    everywhere: bool = False


@dataclass(frozen=True)
class Edit:
    path: str
    replacements: tuple[Replacement, ...]


@dataclass(frozen=True)
class Write:
    path: str
    content: str


@dataclass(frozen=True)
class Read:
    path: str


@dataclass(frozen=True)
class Fetch:
    address: str


@dataclass(frozen=True)
class Remote:
    """A call to a tool of an MCP server."""

    server: str
    name: str
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class Oversized:
    """A call too large to read."""


Action = Shell | Edit | Write | Read | Fetch | Remote | Oversized


@dataclass(frozen=True)
class Origin:
    session: str
    project: Path
    cwd: Path
    home: Path


@dataclass(frozen=True)
class SessionStarted:
    origin: Origin
    cleared: bool = False
    forked: bool = False


@dataclass(frozen=True)
class UserSpoke:
    """A prompt, an approved plan, an answer, or a comment on a refused call."""

    origin: Origin
    text: str
    in_reply_to: str = ""
    starts_turn: bool = True


@dataclass(frozen=True)
class AgentSpoke:
    origin: Origin
    text: str


@dataclass(frozen=True)
class CallProposed:
    origin: Origin
    call_id: str
    tool: str
    action: Action


@dataclass(frozen=True)
class CallFinished:
    origin: Origin
    call_id: str


Event = SessionStarted | UserSpoke | AgentSpoke | CallProposed | CallFinished


class Decision(StrEnum):
    PASS = "pass"
    NOTE = "note"
    ASK = "ask"
    DENY = "deny"


@dataclass(frozen=True)
class Verdict:
    decision: Decision = Decision.PASS
    reason: str = ""
    evidence: tuple[Mapping[str, Any], ...] = field(default=(), compare=False)
    notice: str = ""
    """For the user, about Wince itself."""
