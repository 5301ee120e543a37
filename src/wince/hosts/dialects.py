"""Which host a payload comes from."""

from collections.abc import Mapping
from typing import Any, Protocol

from wince.events import Event, Origin, Verdict
from wince.hosts import claude_code, codex, wire
from wince.hosts.fields import Row


class Dialect(Protocol):
    """A module that translates one host's payloads."""

    def recognises(self, payload: Row, environment: Mapping[str, str]) -> bool: ...

    def origin_of(self, payload: Row, environment: Mapping[str, str]) -> Origin: ...

    def events_of(self, payload: Row, origin: Origin) -> list[Event]: ...

    def reply_to(self, verdict: Verdict, payload: Row) -> dict[str, Any]: ...


DIALECTS: tuple[Dialect, ...] = (wire, codex, claude_code)
"""Claude Code comes last, since other hosts copy its payloads."""


def of(payload: Row, environment: Mapping[str, str]) -> Dialect:
    return next(dialect for dialect in DIALECTS if dialect.recognises(payload, environment))
