"""The part of the ledger that a view covers."""

from pathlib import Path
from typing import NamedTuple

IN_PROJECT = "(?2 IS NULL OR project = ?2 OR substr(project, 1, length(?2) + 1) = ?2 || '/')"
"""An agent that was started in a subfolder works in the same project."""
WITHIN = f"time >= ?1 AND {IN_PROJECT}"
"""Takes a `Period` as its first two values."""


class Period(NamedTuple):
    since: float = 0.0
    project: str | None = None

    @classmethod
    def of(cls, project: Path | None, since: float = 0.0) -> "Period":
        return cls(since, str(project) if project else None)
