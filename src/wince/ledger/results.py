"""A row for each call's result: its size, whether it was a repeat, and when it was used. Never the output itself."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from wince.ledger.store import Ledger

_MOST_USES = 400
"""In characters. `last_used` goes on being updated past it."""


class Work(StrEnum):
    READ = "read"
    """Of named files, by a tool or a command such as `cat`."""
    SEARCH = "search"
    """Any other look at the project: `grep`, `ls`, `git status`."""
    QUERY = "query"
    """A look at something that changes by itself: a web page, a CI run, processes."""
    EDIT = "edit"
    CHECK = "check"
    """Tests, linters and builds."""
    CHANGE = "change"
    """Any other call that may change something."""
    OTHER = "other"
    """The host's own tools, such as a list of tasks."""


class Repeat(StrEnum):
    EXACT = "exact"
    NEAR = "near"
    CYCLE = "cycle"
    POLLING = "polling"


class Response(StrEnum):
    """To a repeat."""

    RECORDED = "recorded"
    NOTED = "noted"
    REFUSED = "refused"
    OVERRIDDEN = "overridden"


class Result(NamedTuple):
    """Token counts are estimates."""

    id: int = 0
    time: float = 0.0
    session: str = ""
    project: str = ""
    agent: str = ""
    era: int = 0
    """Goes up when the agent's context is compacted or cleared."""
    turn: int = 0
    step: int = 0
    """Counts this agent's calls from 1. A call that never ran leaves a gap."""
    call_id: str = ""
    tool: str = ""
    kind: str = Work.OTHER
    source: str = ""
    """The file, command or query: one short line, redacted."""
    ended: bool = True
    """It ran, or was refused as a repeat. The row is made when the call is proposed."""
    failed: bool = False
    watched: bool = False
    """In `watch` mode, where `shown` is only what would have been."""
    tokens: int = 0
    """Before trimming. For a refused repeat, those of the result that it would have repeated."""
    shown: int = 0
    spoken: int = 0
    """Tokens of the call itself, and of the prompts and the agent's words since the last result."""
    names: int = 0
    """How many identifiers it was the first to bring in. With none, its use can seldom be seen."""
    archive: str = ""
    digest: str = ""
    repeat: str = ""
    response: str = ""
    signature: str = ""
    """Equal for identical calls."""
    stamp: str = ""
    """Equal while the files that the call names are unchanged."""
    content: str = ""
    """Equal for outputs that differ in their timings at most."""
    first_used: int | None = None
    last_used: int | None = None
    uses: str = ""

    @property
    def used_at(self) -> list[int]:
        """The steps at which something referred to it."""
        steps = {self.first_used, self.last_used, *map(int, self.uses.split())}
        return sorted(step for step in steps if step is not None)


_SELECT = f"SELECT {', '.join(Result._fields)} FROM results"
_SAVE = f"INSERT OR REPLACE INTO results ({', '.join(Result._fields)}) VALUES ({', '.join('?' * len(Result._fields))})"


def _found(ledger: Ledger, condition: str, *values: object) -> list[Result]:
    return list(map(Result._make, ledger.rows(f"{_SELECT} WHERE {condition}", *values)))


def save(ledger: Ledger, result: Result) -> int:
    """Adds it, or replaces the row with its id. Its text must be redacted already."""
    return ledger.write(_SAVE, result.id or None, *result[1:])


def mark_used(ledger: Ledger, ids: Iterable[int], step: int) -> None:
    if rows := [(step, row_id) for row_id in ids]:
        with ledger.transaction() as database:
            database.executemany(
                "UPDATE results SET first_used = coalesce(first_used, ?1), last_used = ?1,"
                f" uses = CASE WHEN length(uses) < {_MOST_USES} THEN ltrim(uses || ' ' || ?1) ELSE uses END"
                " WHERE id = ?2 AND last_used IS NOT ?1",
                rows,
            )


def of_session(ledger: Ledger, session: str, agent: str | None = None) -> list[Result]:
    """In order of agent and step. `agent` is "" for the main one, and None for all."""
    return _found(ledger, "session = ?1 AND (?2 IS NULL OR agent = ?2) AND ended ORDER BY agent, step", session, agent)


def of_call(ledger: Ledger, session: str, agent: str, call_id: str, since_step: int = 0) -> Result | None:
    condition = "session = ? AND agent = ? AND step >= ? AND call_id = ? ORDER BY step DESC LIMIT 1"
    return next(iter(_found(ledger, condition, session, agent, since_step, call_id)), None)


def latest(ledger: Ledger, session: str, agent: str, count: int) -> list[Result]:
    """The oldest first, with calls that have not ended."""
    return _found(ledger, "session = ? AND agent = ? ORDER BY step DESC LIMIT ?", session, agent, count)[::-1]


def last_step(ledger: Ledger, session: str, agent: str) -> int:
    return ledger.rows("SELECT max(step) FROM results WHERE session = ? AND agent = ?", session, agent)[0][0] or 0


def work_of(ledger: Ledger, session: str, agent: str, since: float, count: int) -> list[Result]:
    """The agent's latest calls, with every agent's edits. The oldest first."""
    condition = "session = ? AND (agent = ? OR kind = 'edit') AND ended AND +time >= ? ORDER BY +id DESC LIMIT ?"
    return _found(ledger, condition, session, agent, since, count)[::-1]


def was_overridden(ledger: Ledger, session: str, agent: str, signature: str) -> bool:
    query = (
        "SELECT 1 FROM results INDEXED BY results_overridden"
        " WHERE response = 'overridden' AND session = ? AND signature = ? AND agent = ? LIMIT 1"
    )
    return bool(ledger.rows(query, session, signature, agent))
