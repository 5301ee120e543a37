"""Totals over results and routes. Token counts are estimates."""

from typing import NamedTuple

from wince.config.keys import EFFORTS
from wince.ledger.period import WITHIN, Period
from wince.ledger.store import Ledger

_UNUSED = "first_used IS NULL AND shown > 0 AND kind NOT IN ('edit', 'other')"
_IN_CONTEXT = "CASE WHEN watched THEN tokens ELSE shown END"
_TRIMMED = "shown < tokens AND response != 'refused'"
_RAN_AFTER_ALL = """EXISTS (SELECT 1 FROM results INDEXED BY results_overridden
    WHERE response = 'overridden' AND session = r.session AND signature = r.signature AND id > r.id)"""
_ENDED = f"FROM results r WHERE {WITHIN} AND ended"


class Tokens(NamedTuple):
    shown: int
    unused: int
    unused_results: int
    trimmed: int
    trimmed_results: int
    trimmable: int
    """In `watch` mode."""
    refused: int
    """Of repeats that were refused, and did not run after all."""


def tokens(ledger: Ledger, period: Period) -> Tokens:
    query = f"""SELECT total({_IN_CONTEXT}), total({_IN_CONTEXT}) FILTER (WHERE {_UNUSED}), total({_UNUSED}),
        total(tokens - shown) FILTER (WHERE NOT watched AND {_TRIMMED}), total(NOT watched AND {_TRIMMED}),
        total(tokens - shown) FILTER (WHERE watched AND {_TRIMMED}),
        total(tokens) FILTER (WHERE response = 'refused' AND NOT {_RAN_AFTER_ALL}) {_ENDED}"""
    return Tokens._make(map(int, ledger.rows(query, *period)[0]))


def unused_sources(ledger: Ledger, period: Period, most: int) -> list[tuple[str, str, int, int]]:
    """The project, the source, its unused results and their tokens. The largest first."""
    query = f"SELECT project, source, count(*), sum({_IN_CONTEXT}) {_ENDED} AND {_UNUSED} GROUP BY 2, 1"
    return ledger.rows(f"{query} ORDER BY 4 DESC LIMIT ?3", *period, most)


def loops(ledger: Ledger, period: Period) -> list[tuple[str, str, str, int, int]]:
    """The project, the source, `polling` or `cycle`, the calls found to be in the loop and their tokens."""
    source = f"FROM results WHERE {WITHIN} AND repeat IN ('polling', 'cycle')"
    query = f"SELECT project, source, repeat, count(*), sum({_IN_CONTEXT}) {source} GROUP BY 1, 2, 3 ORDER BY 4 DESC"
    return ledger.rows(query, *period)


def repeats(ledger: Ledger, period: Period) -> dict[str, int]:
    query = f"SELECT total(response = 'noted'), total(response = 'refused') FROM results WHERE {WITHIN}"
    noted, refused = map(int, ledger.rows(query, *period)[0])
    return {"noted": noted, "refused": refused}


def overridden_repeats(ledger: Ledger, period: Period) -> int:
    query = f"SELECT count(*) FROM results INDEXED BY results_overridden WHERE response = 'overridden' AND {WITHIN}"
    return int(ledger.rows(query, *period)[0][0])


def efforts(ledger: Ledger, period: Period) -> dict[str, int]:
    query = f"SELECT count(*) FROM routes WHERE {WITHIN} AND applied = ?3"
    return {level: ledger.rows(query, *period, level)[0][0] for level in EFFORTS}
