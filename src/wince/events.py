"""What hosts tell the engine, and what it answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Shell:
    command: str
    takes_typing: bool = False
    """The agent can go on typing into it, and the host shows none of that."""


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
class Patch:
    """In the `apply_patch` format, which may add, change, move and delete several files."""

    text: str


@dataclass(frozen=True)
class Read:
    path: str
    part: str = ""
    """Which lines or pages, in the host's terms. Empty for the whole file."""


@dataclass(frozen=True)
class Search:
    """A host's own tool for finding files or text. `query` holds all its arguments."""

    query: str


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
class Delegate:
    """The start of a subagent."""

    task: str


@dataclass(frozen=True)
class Oversized:
    """A call too large to read."""


@dataclass(frozen=True)
class Opaque:
    """A call to a tool that runs commands or SQL, with none to be found in its arguments."""

    tool: str
    arguments: str


Action = Shell | Edit | Write | Patch | Read | Search | Fetch | Remote | Delegate | Oversized | Opaque


def texts_of(action: Action | None) -> list[str]:
    """A call's arguments, whole. A file's content is left out, since only the lines that change are ever quoted."""
    if isinstance(action, Remote):
        return [f"{name}: {value}" for name, value in action.arguments.items()]
    return [] if action is None or isinstance(action, Edit | Write) else list(map(str, vars(action).values()))


@dataclass(frozen=True)
class Origin:
    session: str
    project: Path
    cwd: Path
    home: Path
    agent: str = ""
    """The subagent, which shares its session's rules but has a context of its own."""


@dataclass(frozen=True)
class SessionStarted:
    origin: Origin
    cleared: bool = False
    forked: bool = False
    earlier_prompts: tuple[str, ...] = ()
    """From the host's transcript, for a session that Wince has not seen."""
    compacted: bool = False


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
    forced: bool = False
    """Its arguments hold `wince:force`, which only waives the check for repeats."""
    is_held_on_ask: bool = False
    """The host cannot ask, so it stops the call until the user has approved it."""
    is_from_heredoc: bool = False
    """A patch that the host has just proposed as a command, under the same id."""


@dataclass(frozen=True)
class CallFinished:
    origin: Origin
    call_id: str
    tool: str = ""
    action: Action | None = None
    output: str = ""
    failed: bool = False
    room: int = 0
    """If the host lets us replace the output: the number of characters that the agent would otherwise be shown."""
    retold: bool = False
    """A host that restarts reads its history again, so this result may have been told long ago."""


@dataclass(frozen=True)
class CallRefused:
    """By the person."""

    origin: Origin
    call_id: str


Event = SessionStarted | UserSpoke | AgentSpoke | CallProposed | CallFinished | CallRefused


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
    context: str = ""
    """For the agent alone."""
    output: str | None = None
    """To be shown in place of a call's result."""
    approval_code: str = ""
    """With which the user can approve a held call."""


def merged(*verdicts: Verdict) -> Verdict:
    """The gravest decision with its reasons, and all else that any of them has to say."""
    decision = max((one.decision for one in verdicts), key=list(Decision).index, default=Decision.PASS)
    return Verdict(
        decision,
        " ".join(one.reason for one in verdicts if one.decision is decision and one.reason),
        tuple(item for one in verdicts for item in one.evidence),
        "\n".join(one.notice for one in verdicts if one.notice),
        "\n\n".join(one.context for one in verdicts if one.context),
        next((one.output for one in reversed(verdicts) if one.output is not None), None),
        next((one.approval_code for one in verdicts if one.approval_code), ""),
    )


Draft = Callable[[Verdict], None]
"""Takes what is to be said if the final verdict comes too late."""
