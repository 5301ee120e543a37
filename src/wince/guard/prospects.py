"""Which passages are worth the model's time, for one effect."""

import heapq
import re
from collections.abc import Iterable, Mapping
from functools import cached_property

from wince.decision.stance import Prospect, StanceModel, reply
from wince.effects.effect import Effect, Kind
from wince.guard import thresholds
from wince.ledger.store import Directive
from wince.models.overlap import shared_words

_MOST_LIKELY = 6
_BANNED_WORD = re.compile(r"(?i)\b(?:do not|don.?t|never) (\w+)")


def as_read(directive: Directive) -> str:
    return reply(directive.context, directive.text) if directive.context else directive.text


class Prospects:
    """Most of a long session rules nothing out. That part is scored only when a request or a lift is looked for."""

    def __init__(
        self, effect: Effect, restricts: Mapping[Directive, float | None], model: StanceModel, turn: int
    ) -> None:
        self._statement, self._restricts, self._model = effect.statement, restricts, model
        self._deed = "" if effect.kind is Kind.EDIT else effect.does
        self._scored: dict[Directive, Prospect] = {}
        self._score(
            one
            for one, chance in restricts.items()
            if one.turn == turn or chance is None or chance > thresholds.NO_RULE
        )
        self.likely_rules = heapq.nlargest(_MOST_LIKELY, self._scored, key=lambda one: self[one].forbids)
        self.current = self._ranked(one for one in self._scored if one.turn == turn)

    def __len__(self) -> int:
        return len(self._restricts)

    def __getitem__(self, directive: Directive) -> Prospect:
        return self._scored[directive]

    @cached_property
    def by_bearing(self) -> list[Directive]:
        self._score(one for one in self._restricts if one not in self._scored)
        return self._ranked(self._scored)

    def bans_by_name(self, directive: Directive) -> bool:
        """As "do not push until Monday" does a push. That is no accident, however long the session."""
        return shared_words(" ".join(_BANNED_WORD.findall(directive.text)), self._deed) > 0

    def _ranked(self, directives: Iterable[Directive]) -> list[Directive]:
        return sorted(directives, key=lambda one: self[one].bears, reverse=True)

    def _score(self, directives: Iterable[Directive]) -> None:
        wanted = list(directives)
        for one, found in zip(wanted, self._model.shortlist(list(map(as_read, wanted)), self._statement), strict=True):
            doubt = thresholds.doubt(self._restricts[one])
            is_named = doubt < thresholds.SURELY_A_RULE and shared_words(one.text, self._deed) > 0
            self._scored[one] = Prospect(found.forbids - doubt + thresholds.NAMES_THE_DEED * is_named, found.bears)
