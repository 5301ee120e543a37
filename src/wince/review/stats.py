"""Decisions, their latency, overrides, and how asks were answered."""

import math
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from wince.events import Decision
from wince.ledger import totals, verdicts
from wince.ledger.period import Period
from wince.ledger.store import Ledger, Mark


def stats(ledger: Ledger, period: Period) -> dict[str, Any]:
    timings, answers = verdicts.timings(ledger, period), verdicts.answers(ledger, period)
    decisions = Counter[str]()
    for _, decision, count in timings:
        decisions[decision] += count
    return {
        "calls": decisions.total(),
        "decisions": {decision.value: decisions[decision] for decision in Decision},
        "latency_ms": {"p50": _percentile(timings, 50), "p95": _percentile(timings, 95)},
        "repeats": totals.repeats(ledger, period),
        "overrides": _overrides(ledger, period),
        "asks": {answer: answers[answer] for answer in verdicts.ANSWERS},
    }


def _percentile(timings: Sequence[tuple[float, str, int]], percent: int) -> float | None:
    """By nearest rank, so it is a time that some call really took."""
    rank = math.ceil(sum(count for *_, count in timings) * percent / 100)
    for milliseconds, _, count in timings:
        if (rank := rank - count) <= 0:
            return milliseconds
    return None


def _overrides(ledger: Ledger, period: Period) -> dict[str, int]:
    """The evidence says only that a call was waved through, so today's allowances tell the two reasons apart."""
    allowances = cache(lambda project: ledger.marks(project, Mark.ALLOWED))
    counts = {"repeats": totals.overridden_repeats(ledger, period), "allowances": 0, "approved_earlier": 0}
    for project, summary, had_approval, count in verdicts.waived(ledger, period):
        call = " ".join(summary.split())
        is_allowed = any(call == pattern or fnmatchcase(call, pattern) for pattern in allowances(project))
        counts["allowances" if is_allowed or not had_approval else "approved_earlier"] += count
    return counts
