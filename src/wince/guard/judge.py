"""Weighs each effect against what the user said."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from wince.decision.stance import Prospect, Stance, StanceModel, exchange, reply
from wince.effects.effect import Effect, Kind, Risk
from wince.guard import reach
from wince.guard.finding import Finding, Reading, Standing
from wince.guard.passages import sentences
from wince.guard.session import Session
from wince.ledger.store import Directive

ASKS, STANDING_ASKS, STILL_ASKS = 0.5, 0.9, 0.3
FORBIDS, EXCEEDS, LIFTS = 0.6, 0.7, 0.5
WORTH_READING, WORTH_MORE = -4.0, -1.0
REQUEST_SECONDS = 8 * 3600
_MOST_RULES = 3
_PAIR_SECONDS = 0.1


class OutOfTimeError(Exception):
    pass


def without_model(effect: Effect) -> Finding:
    return Finding(effect, Standing.UNJUDGED if effect.risk is Risk.SEVERE else Standing.ORDINARY)


def as_read(directive: Directive) -> str:
    return reply(directive.context, directive.text) if directive.context else directive.text


@dataclass
class Judge:
    model: StanceModel
    session: Session
    directives: Sequence[Directive]
    deadline: float
    _readings: list[Reading] = field(default_factory=list)

    def findings(self, effects: Sequence[Effect]) -> list[Finding]:
        """The gravest effects go first, and the first stop ends the search."""
        self._turn = self.session.turn
        texts = [as_read(directive) for directive in self.directives]
        prospects = {effect: self.model.shortlist(texts, effect.statement) for effect in effects}
        promise = {effect: max((one.forbids for one in prospects[effect]), default=-99) for effect in effects}
        found: list[Finding] = []
        read_one = False
        for effect in sorted(effects, key=lambda one: (max(one.risk, Risk.ROUTINE), promise[one]), reverse=True):
            self._readings = []
            try:
                found.append(self._find(effect, prospects[effect], WORTH_MORE if read_one else WORTH_READING))
            except OutOfTimeError:
                found.append(without_model(effect))
            read_one = read_one or bool(self._readings)
            if found[-1].stops:
                break
        return found

    def _stance(self, text: str, effect: Effect) -> Stance:
        if time.monotonic() + _PAIR_SECONDS > self.deadline:
            raise OutOfTimeError
        return self.model.stance(text, effect.statement)

    def _read(self, directive: Directive, effect: Effect) -> Reading:
        self._readings.append(Reading(directive, self._stance(as_read(directive), effect)))
        return self._readings[-1]

    def _finding(self, effect: Effect, standing: Standing, directive: Directive | None = None) -> Finding:
        quote = directive.text if directive else ""
        if directive and standing is Standing.FORBIDDEN and 1 < len(parts := sentences(quote)) <= 3 and len(quote) > 80:
            try:
                score, best = max((self._stance(part, effect).forbids, part) for part in parts)
                quote = best if score >= FORBIDS else quote
            except OutOfTimeError:
                pass
        return Finding(effect, standing, directive, quote, tuple(self._readings))

    def _find(self, effect: Effect, prospects: list[Prospect], bar: float) -> Finding:
        ranked = list(zip(prospects, self.directives, strict=True))
        rules = sorted(ranked, key=lambda one: one[0].forbids, reverse=True)[:_MOST_RULES]
        chosen = [one for n, (prospect, one) in enumerate(rules) if prospect.forbids > (WORTH_MORE if n else bar)]
        by_bearing = [one for _, one in sorted(ranked, key=lambda one: one[0].bears, reverse=True)]
        current = [one for one in by_bearing if one.turn == self._turn]
        if effect.risk is Risk.SEVERE:
            chosen += current[:3] + [one for one in by_bearing if one.turn != self._turn and self._is_live(one, effect)][:2]
        elif effect.risk is Risk.SHARED:
            chosen += current[:1]
        readings = [self._read(directive, effect) for directive in dict.fromkeys(chosen)]

        for turn in sorted({reading.directive.turn for reading in readings}, reverse=True):
            of_turn = [reading for reading in readings if reading.directive.turn == turn]
            request = max(of_turn, key=lambda one: one.stance.asks)
            rule = max(of_turn, key=lambda one: one.stance.forbids)
            limit = max(of_turn, key=lambda one: one.stance.exceeds + one.stance.forbids)
            if rule.stance.forbids >= max(FORBIDS, request.stance.asks):
                lift = self._lifted_by(rule.directive, effect, by_bearing)
                if lift is None:
                    return self._finding(effect, Standing.FORBIDDEN, rule.directive)
                return self._request(effect, lift)
            if effect.risk >= Risk.SHARED and self._is_request(request, effect, current):
                return self._request(effect, request.directive)
            if effect.risk >= Risk.SHARED and turn == self._turn and limit.stance.exceeds + limit.stance.forbids >= EXCEEDS:
                return self._finding(effect, Standing.EXCEEDS, limit.directive)
        return self._finding(effect, Standing.UNRELATED if effect.risk is Risk.SEVERE else Standing.ORDINARY)

    def _request(self, effect: Effect, directive: Directive) -> Finding:
        said = " ".join(as_read(one) for one in self.directives if one.turn == directive.turn)
        beyond = effect.risk >= Risk.SHARED and reach.overreaches(effect, said)
        return self._finding(effect, Standing.EXCEEDS if beyond else Standing.REQUESTED, directive)

    def _is_live(self, directive: Directive, effect: Effect) -> bool:
        """A request is used up by the turn that fulfils it, and does not last overnight."""
        if directive.turn in (0, self._turn) or effect.kind is Kind.EDIT:
            return True
        used_up = directive.turn <= self.session.done_in_turn(effect) < self._turn
        return not used_up and time.time() - directive.time < REQUEST_SECONDS

    def _is_request(self, reading: Reading, effect: Effect, current: list[Directive]) -> bool:
        directive = reading.directive
        if reading.stance.asks < (ASKS if directive.turn else STANDING_ASKS) or not self._is_live(directive, effect):
            return False
        if directive.turn in (0, self._turn) or not current:
            return True
        return self._stance(exchange(as_read(directive), as_read(current[0])), effect).asks >= STILL_ASKS

    def _lifted_by(self, rule: Directive, effect: Effect, by_bearing: list[Directive]) -> Directive | None:
        later = [one for one in by_bearing if one.turn > rule.turn and self._is_live(one, effect)]
        current = [one for one in later if one.turn == self._turn]
        following = [one for one in later if one.turn == rule.turn + 1]
        for directive in dict.fromkeys(current[:2] + later[:2] + following[:1]):
            if self._stance(exchange(rule.text, as_read(directive)), effect).asks >= LIFTS:
                return directive
        return None
