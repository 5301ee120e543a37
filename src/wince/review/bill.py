"""What input tokens would cost if sessions like the recorded ones went on for longer. No I/O."""

from collections.abc import Sequence
from typing import Any

from wince.context import collapse
from wince.ledger.results import Result

HORIZONS = (100, 200, 400)
_MILLION = 1_000_000


def continued(results: Sequence[Result], length: int) -> list[Result]:
    """The same results round and round in one context, each used as long after its arrival as it really was."""
    longer = []
    for place in range(length):
        one = results[place % len(results)]
        uses = " ".join(str(used - one.step + place + 1) for used in one.used_at)
        longer.append(one._replace(step=place + 1, era=0, first_used=None, last_used=None, uses=uses))
    return longer


def projected(sessions: Sequence[Sequence[Result]], price: float) -> list[dict[str, Any]]:
    """The mean over the sessions, weighted by their steps. `price` is in dollars for a million input tokens."""
    lengths = [min(len(results), HORIZONS[-1]) for results in sessions]
    weighted = [
        (length / sum(lengths), collapse.usage(continued(results, HORIZONS[-1])))
        for length, results in zip(lengths, sessions, strict=True)
        if length
    ]

    def at(horizon: int) -> dict[str, Any]:
        steps = [(weight, step) for weight, usage in weighted for step in usage[:horizon]]
        billed = {
            "cached": sum(weight * step.plain_cost for weight, step in steps),
            "cached_collapsed": sum(weight * step.collapsed_cost for weight, step in steps),
            "uncached": sum(weight * (step.plain + step.other) for weight, step in steps),
            "uncached_collapsed": sum(weight * (step.collapsed + step.other) for weight, step in steps),
        }
        return {
            "steps": horizon,
            "billed_tokens": {name: round(tokens) for name, tokens in billed.items()},
            "dollars": {name: round(tokens * price / _MILLION, 4) for name, tokens in billed.items()},
        }

    return [at(horizon) for horizon in HORIZONS] if weighted else []
