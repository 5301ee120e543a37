"""Removes what is old: rows of the ledger, archives, the daemon's log, and models of earlier adapters."""

import re
import shutil
import time
from contextlib import closing, suppress
from pathlib import Path

from wince.context.archive import Archive
from wince.ledger.cleaning import Cleaner
from wince.models import base
from wince.models.locking import locked
from wince.review.source import existing_ledger
from wince.storage import WinceError

_DAY = 86_400
_UNITS = {
    **dict.fromkeys(("s", "sec", "second"), 1),
    **dict.fromkeys(("min", "minute"), 60),
    **dict.fromkeys(("h", "hour"), 3_600),
    **dict.fromkeys(("d", "day"), _DAY),
    **dict.fromkeys(("w", "week"), 7 * _DAY),
    **dict.fromkeys(("m", "mo", "month"), 30 * _DAY),  # whoever meant minutes loses nothing by this reading
}
_LIVE_FOR = 7 * _DAY
"""A terminal may stay open over a long weekend, and its session's rules must still hold after it."""
_LOG_ENTRY = re.compile(rb"^\0*(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d),\d{3} ", re.MULTILINE)
THINGS = {
    "verdicts": "verdict",
    "results": "tool result record",
    "routes": "routing decision",
    "judgments": "unresolved judgment",
    "refusals": "refused question",
    "sessions": "idle session",
    "archives": "archived output",
    "log_entries": "daemon log record",
    "models": "outdated model",
}


def seconds_in(age: str) -> float:
    found = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?([a-z]+)", age.strip().lower())
    unit = found and (_UNITS.get(found[2]) or (len(found[2]) > 3 and _UNITS.get(found[2].removesuffix("s"))))
    if not found or not unit:
        raise WinceError(
            f"--older-than {age[:40]!r} is not an age. Give a number and h (hours), d (days), w (weeks) or m (months), "
            "such as 30d. Nothing was removed"
        )
    return float(found[1]) * unit


def clean(home: Path, before: float, dry_run: bool) -> tuple[dict[str, int], int]:
    """How many of each of `THINGS` went, and the bytes of the files among them."""
    removed = dict.fromkeys(THINGS, 0)
    if ledger := existing_ledger(home):
        with closing(ledger):
            cleaner = Cleaner(ledger, dry_run)
            removed["sessions"] = cleaner.idle_sessions(min(before, time.time() - _LIVE_FOR))
            removed |= cleaner.old_rows(before)
            if any(removed.values()) and not dry_run:
                cleaner.shrink()
    files = {
        "archives": Archive(home).remove_older(before, dry_run),
        "log_entries": _clean_log(home / "daemon.log", before, dry_run),
        "models": _clean_models(home, before, dry_run),
    }
    return removed | {name: count for name, (count, _) in files.items()}, sum(size for _, size in files.values())


def _clean_log(file: Path, before: float, dry_run: bool) -> tuple[int, int]:
    """In place, since a daemon may have it open."""
    if not file.is_file():
        return 0, 0
    status, oldest_kept = file.stat(), time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(before)).encode()
    with file.open("rb" if dry_run else "r+b") as log:
        content = log.read()
        entries = list(_LOG_ENTRY.finditer(content))
        if status.st_mtime < before:
            start = len(content)
        else:
            start = next((one.start() for one in entries if one[1] >= oldest_kept), len(content) if entries else 0)
        if start and not dry_run:
            kept = content[start:] + log.read()
            log.seek(0)
            log.write(kept)
            log.truncate()
    return max(sum(one.start() < start for one in entries), bool(start)), start


def _clean_models(home: Path, before: float, dry_run: bool) -> tuple[int, int]:
    """A young one stays, since another installed version of Wince may be using it."""
    outdated = [
        folder
        for folder in base.outdated(home)
        if folder.is_dir() and not folder.is_symlink() and folder.stat().st_mtime < before
    ]
    size = sum(file.lstat().st_size for folder in outdated for file in folder.iterdir())
    if outdated and not dry_run:
        with locked(home / "models" / ".lock"):
            for folder in outdated:
                with suppress(FileNotFoundError):
                    shutil.rmtree(folder)
    return len(outdated), size
