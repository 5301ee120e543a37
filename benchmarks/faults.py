"""Load and faults: many sessions at once, a daemon that is killed or frozen, and a very large ledger."""

import signal
import statistics
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from benchmarks import crowd, large_ledger
from benchmarks.stage import WINCE, Hook, environment, scratch_home, wince_hook
from wince.service import control
from wince.service.relay import socket_name

SESSIONS, CALLS, ROWS = 16, 10_000, 1_000_000
_UPSET_SESSIONS, _UPSET_CALLS, _TIMED_CALLS = 2, 2_000, 200
Figures = dict[str, Any]


def daemon_of(data: Path) -> psutil.Process | None:
    """Found without a request, so also while it is starting or frozen."""
    with suppress(OSError, ValueError, psutil.Error):
        process = psutil.Process(int((data / "run" / f"{socket_name()}.pid").read_text()))
        if process.cmdline()[-2:] == ["wince.service.daemon", str(data)]:
            return process
    return None


def upset(data: Path, sign: signal.Signals) -> int | None:
    """Returns the id of the daemon that was hit."""
    with suppress(psutil.Error):
        if process := daemon_of(data):
            process.send_signal(sign)
            return process.pid
    return None


def _at_once(hook: Hook, home: Path, calls: int) -> Figures:
    data, started = home / ".wince", time.monotonic()
    daemon = psutil.Process(control.start(data).pid)
    with crowd.meanwhile(lambda: round(daemon.memory_info().rss / 1e6), 0.2, 0.2) as sizes:
        played = crowd.play(hook, home / "crowd", SESSIONS, calls)
    pace = {"calls_per_second": round(calls / (time.monotonic() - started))}
    memory = {f"mb_at_{share}%": sizes[(len(sizes) - 1) * share // 100] for share in (10, 50, 100)}
    return crowd.checked(played, data) | pace | memory


def _upset(hook: Hook, home: Path, calls: int, sign: signal.Signals, pauses: tuple[float, float]) -> Figures:
    data = home / ".wince"
    control.start(data)
    with crowd.meanwhile(lambda: upset(data, sign), *pauses) as hit:
        played = crowd.play(hook, home / sign.name, _UPSET_SESSIONS, calls)
    return {"daemons_hit": len(set(hit) - {None})} | crowd.checked(played, data)


def _large(hook: Hook, home: Path, rows: int, calls: int) -> Figures:
    data = home / ".wince"

    def hook_time(name: str) -> float:
        control.stop(data)  # so that both start with empty caches
        control.start(data)
        return round(
            statistics.median(one.outcome.milliseconds for one in crowd.session(hook, home / name, 1, calls)), 1
        )

    figures = {"hook_ms_when_new": hook_time("small")}
    large_ledger.grow(data, rows)
    figures |= {"hook_ms_when_large": hook_time("large"), "rows": large_ledger.count(data)}
    for command in ("report", "report --html", "stats", "why", "why toolu_7", "doctor"):
        started = time.monotonic()
        subprocess.run(
            [WINCE, *command.split()], cwd=home / "large", env=environment(home), capture_output=True, check=True
        )
        figures[f"{command}, seconds"] = round(time.monotonic() - started, 1)
    return figures | {"file_mb": round((data / "ledger.db").stat().st_size / 1e6)}


def figures(size: float = 1) -> dict[str, Figures]:
    """`size` scales the numbers of calls and rows."""
    calls, upset_calls, timed = (max(40, round(count * size)) for count in (CALLS, _UPSET_CALLS, _TIMED_CALLS))
    with scratch_home() as home, wince_hook(home) as hook:
        results = {
            f"{SESSIONS} sessions at once": _at_once(hook, home, calls),
            "daemon killed": _upset(hook, home, upset_calls, signal.SIGKILL, (0.1, 3)),
            "daemon frozen": _upset(hook, home, upset_calls, signal.SIGSTOP, (2, 10)),
        }
        control.stop(home / ".wince")
        for file in (home / ".wince").glob("ledger.db*"):
            file.unlink()
        return results | {"large ledger": _large(hook, home, round(ROWS * size), timed)}
