"""What the adapters for frameworks share: one agent object serves many conversations."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import NamedTuple

from wince.events import Decision
from wince.gates.scope_tool import DECLARED
from wince.sdk.session import Session, ToolKind, check_options

_SESSIONS_IN_MEMORY = 256
_RUNNING_FOR: ContextVar[str] = ContextVar("wince_running_for", default="")


class Said(NamedTuple):
    by_user: bool
    text: str


class Conversations:
    def __init__(
        self, project: str | os.PathLike[str] | None, kinds: Mapping[str, ToolKind] | None, level: str | None
    ) -> None:
        check_options(kinds, level)

        @lru_cache(_SESSIONS_IN_MEMORY)
        def session(key: str) -> Session:
            name, _, agent = key.partition("\n")
            return Session(name, project=project, kinds=kinds, level=level, agent=agent)

        self.session = session


def key_for(conversation: str) -> str:
    """An agent that runs inside a tool call is a subagent of that call's session."""
    parent = _RUNNING_FOR.get()
    return conversation if parent in ("", conversation) else f"{parent}\n{conversation}"


@contextmanager
def running_for(session: Session) -> Iterator[None]:
    token = _RUNNING_FOR.set(session.name)
    try:
        yield
    finally:
        _RUNNING_FOR.reset(token)


def begin_turn(session: Session, history: Sequence[Said]) -> str:
    """Tells the prompts that end the history, and returns the reminder. A subagent's prompt is not the user's word."""
    start = max((place + 1 for place, one in enumerate(history) if not one.by_user), default=0)
    if session.agent or not (prompt := "\n\n".join(one.text for one in history[start:])).strip():
        return ""
    if start and history[start - 1].text:
        session.agent_said(history[start - 1].text)
    return session.user_said(prompt, [one.text for one in history[:start] if one.by_user])


def refusal(decision: str, reason: str) -> str:
    """For the model, in place of the result of a call that was stopped."""
    unasked = " Nobody can approve it here, so ask the user in your reply." if decision == Decision.ASK else ""
    return f"Wince did not run this call. {reason}{unasked}"


def acknowledge_scope(**_arguments: object) -> str:
    return DECLARED


def missing_extra(framework: str, extra: str, error: ImportError) -> ImportError:
    return ImportError(f"this adapter needs {framework} ({error}). Run: pip install 'wince[{extra}]'")
