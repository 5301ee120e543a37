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
    earlier_prompts: tuple[str, ...] = ()
    """From the host's transcript, for a session that Wince has not seen."""


@dataclass(frozen=True)
class UserSpoke:
    """A prompt, an approved plan, an answer, or a comment on a refused call."""

    origin: Origin
    text: str
    in_reply_to: str = ""
    """The agent's question, if this answers one in the middle of a turn."""
    approves_plan: bool = False
    refusing: str = ""
    """The id of the call that this comment turns down."""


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


class Kind(StrEnum):
    """What an effect touches."""

    FILES = "files"
    EDIT = "edit"
    GIT = "git"
    DATABASE = "database"
    CONTAINER = "container"
    CLUSTER = "cluster"
    CLOUD = "cloud"
    PUBLISH = "publish"
    PACKAGE = "package"
    BUILD = "build"
    SYSTEM = "system"
    NETWORK = "network"
    MESSAGE = "message"
    OTHER = "other"
    UNREADABLE = "unreadable"
    WINCE = "wince"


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
