"""Opens the ledger for a view, which creates nothing."""

import time
from pathlib import Path

from wince.ledger.period import Period
from wince.ledger.store import FILE_NAME, Ledger


def existing_ledger(home: Path) -> Ledger | None:
    return Ledger(home / FILE_NAME) if (home / FILE_NAME).exists() else None


def ledger_or_empty(home: Path) -> Ledger:
    return existing_ledger(home) or Ledger()


def last_days(days: int, project: Path | None) -> Period:
    return Period.of(project, time.time() - days * 86_400)
