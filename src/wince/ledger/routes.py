"""The audit of routing: a row for each decision, with nothing of the prompt's text."""

import json
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from wince.ledger.store import Ledger, storable_json


class RouteRow(NamedTuple):
    prompt_id: str
    """The host's own name for the prompt, if it has one."""
    score: float
    requested: str
    applied: str
    clamped: bool
    classifier: str
    model: str
    """The agent's."""
    tier: str
    details: Mapping[str, Any]


_COLUMNS = ", ".join(RouteRow._fields)


def record(ledger: Ledger, session: str, project: Path, row: RouteRow) -> None:
    """`session` is empty for a message that was judged on its own."""
    *fields, details = storable_json(row)
    ledger.write(
        f"INSERT INTO routes (time, session, project, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(time.time(), session, str(project), *fields, json.dumps(details)),
    )


def latest(ledger: Ledger, session: str) -> RouteRow | None:
    for *fields, details in ledger.rows(
        f"SELECT {_COLUMNS} FROM routes WHERE session = ? ORDER BY id DESC LIMIT 1", session
    ):
        row = RouteRow._make([*fields, json.loads(details)])
        return row._replace(clamped=bool(row.clamped))
    return None
