"""Gathers the report, which the terminal, the JSON and the page all show."""

from dataclasses import dataclass
from typing import Any

from wince.context import collapse
from wince.ledger import results, totals, verdicts
from wince.ledger.period import Period
from wince.ledger.results import Result
from wince.ledger.store import Ledger
from wince.review import bill, explanation
from wince.review.stats import stats

MOST_SESSIONS, MOST_STEPS = 12, 1_000
_MOST_STOPS, _MOST_CLOSE_CALLS, _MOST_ROWS = 50, 20, 10
ESTIMATES = "Token counts and bills are estimates, at four characters a token."


@dataclass(frozen=True)
class Recent:
    """One of the latest sessions, with the results of its main agent."""

    session: str
    project: str
    last_call: float
    calls: int
    results: list[Result]
    usage: list[collapse.Step]


@dataclass(frozen=True)
class Report:
    figures: dict[str, Any]
    """The JSON."""
    recent: list[Recent]


def gather(ledger: Ledger, period: Period, days: int, price: float) -> Report:
    sessions = verdicts.sessions(ledger, period)
    recent = [_recent(ledger, period, *session) for session in sessions[:MOST_SESSIONS]]
    stops, stopped = verdicts.near_misses(ledger, period, "stop", _MOST_STOPS)
    close_calls, close = verdicts.near_misses(ledger, period, "close call", _MOST_CLOSE_CALLS)
    tokens, steps = totals.tokens(ledger, period), [step for one in recent for step in one.usage]
    figures = {
        "days": days,
        "project": period.project,
        "sessions": len(sessions),
        **stats(ledger, period),
        "stops": stops,
        "close_calls": close_calls,
        "near_misses": [explanation.brief(one) | {"kind": "stop"} for one in stopped]
        + [
            explanation.brief(one) | {"kind": "close call", "reason": f"{one.reason} {explanation.doubt(one)}".strip()}
            for one in close
        ],
        "polling_loops": [
            dict(zip(("project", "call", "kind", "repeats", "tokens"), row, strict=True))
            for row in totals.loops(ledger, period)[:_MOST_ROWS]
        ],
        "dead_weight": {"results": tokens.unused_results, "tokens": tokens.unused, "of_tokens": tokens.shown},
        "unused_sources": [
            dict(zip(("project", "source", "results", "tokens"), row, strict=True))
            for row in totals.unused_sources(ledger, period, _MOST_ROWS)
        ],
        "effort_levels": totals.efforts(ledger, period),
        "tokens_saved": {
            "total": tokens.trimmed + tokens.refused,
            "by_trimming": tokens.trimmed,
            "trimmed_results": tokens.trimmed_results,
            "by_refusing_repeats": tokens.refused,
            "not_trimmed_in_watch_mode": tokens.trimmable,
        },
        "collapse": {
            "sessions": sum(bool(one.usage) for one in recent),
            "input_tokens": sum(step.plain + step.other for step in steps),
            "could_save": sum(step.plain - step.collapsed for step in steps),
        },
        "price": price,
        "projection": bill.projected([one.results for one in recent], price),
        "estimates": ESTIMATES,
    }
    return Report(figures, recent)


def _recent(ledger: Ledger, period: Period, session: str, project: str, last_call: float, calls: int) -> Recent:
    ended = [one for one in results.latest(ledger, session, "", MOST_STEPS) if one.ended and one.time >= period.since]
    # In watch mode nothing was trimmed, so the whole result was in the context.
    ended = [one._replace(shown=one.tokens) if one.watched else one for one in ended]
    return Recent(session, project, last_call, calls, ended, collapse.usage(ended))
