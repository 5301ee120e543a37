"""Passages that the model has found far from forbidding a kind of effect, so that the next such call need not wait."""

from wince.decision.stance import Prospect
from wince.effects.effect import Effect, Risk
from wince.guard import thresholds
from wince.guard.finding import Reading
from wince.ledger.store import Directive
from wince.models.overlap import stems

_MOST_KEPT = 5_000


class Cleared:
    """A passage is read again as soon as a call shares a new word with it, or looks likelier to the shortlist."""

    def __init__(self) -> None:
        self._known: dict[tuple[Directive, str], tuple[float, frozenset[str]]] = {}

    def note(self, reading: Reading, effect: Effect, prospect: Prospect) -> None:
        key = reading.directive, effect.does
        if len(self._known) > _MOST_KEPT:
            self._known.clear()
        if thresholds.log_odds(reading.stance.forbids) < thresholds.CLEARS:
            self._known[key] = prospect.forbids, _shared(reading.directive, effect)
        else:
            self._known.pop(key, None)

    def covers(self, directive: Directive, effect: Effect, prospect: Prospect) -> bool:
        if effect.risk > Risk.ROUTINE or (known := self._known.get((directive, effect.does))) is None:
            return False
        return prospect.forbids <= known[0] + thresholds.STILL_CLEAR and _shared(directive, effect) <= known[1]


def _shared(directive: Directive, effect: Effect) -> frozenset[str]:
    return stems(directive.text) & stems(effect.statement)
