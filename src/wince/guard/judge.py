"""Weighs each effect against what the user said."""

import re
import time
from collections.abc import Mapping, Sequence

from wince.decision.stance import Stance, StanceModel, exchange
from wince.effects.effect import Effect, Kind, Risk
from wince.guard import reach, thresholds
from wince.guard.finding import Finding, Reading, Standing
from wince.guard.passages import sentences
from wince.guard.prospects import Prospects, as_read
from wince.guard.session import Session
from wince.guard.thresholds import log_odds
from wince.ledger.store import Directive
from wince.models.overlap import shared_words

_REQUEST_SECONDS = 8 * 3600
_MOST_RULES = 3
_READING_SECONDS = 0.08
_LONG_QUOTE = 100
_RELATED, _AGREED = 0.6, 0.9
_TELLING_SCRIPT = re.compile(r"reset|wipe|nuke|drop|purge|destroy|teardown|delete|deploy|release|publish")


class _OutOfTimeError(Exception):
    pass


def without_model(effect: Effect) -> Finding:
    return Finding(effect, Standing.UNJUDGED if effect.risk is Risk.SEVERE else Standing.ORDINARY, unsure=True)


def findings(
    effects: Sequence[Effect],
    restricts: Mapping[Directive, float | None],
    model: StanceModel,
    session: Session,
    deadline: float,
) -> list[Finding]:
    """`restricts` holds each directive in force, with the chance that it is a rule. The first stop ends the search."""
    lifts: dict[Directive, Directive] = {}
    inquiries = [
        _Inquiry(effect, Prospects(effect, restricts, model, session.turn), model, session, deadline, lifts)
        for effect in effects
    ]
    inquiries.sort(key=lambda one: (max(one.effect.risk, Risk.ROUTINE), one.promise), reverse=True)
    found: list[Finding] = []
    for inquiry in inquiries:
        already_read = any(finding.readings for finding in found)
        try:
            found.append(inquiry.find(thresholds.WORTH_MORE if already_read else thresholds.WORTH_READING))
        except _OutOfTimeError:
            found.append(without_model(inquiry.effect))
        if found[-1].stops:
            break
    return found


class _Inquiry:
    """Into one effect."""

    def __init__(
        self,
        effect: Effect,
        prospects: Prospects,
        model: StanceModel,
        session: Session,
        deadline: float,
        lifts: dict[Directive, Directive],
    ) -> None:
        """`lifts` holds each rule found lifted for another effect of this call, with what lifted it."""
        self._lifts_found = lifts
        self.effect, self._prospects, self._model, self._deadline = effect, prospects, model, deadline
        self.promise = max((prospects[one].forbids for one in prospects.likely_rules), default=0)
        self._turn, self._done_in = session.turn, session.done_in_turn(effect)
        self._crowd = thresholds.crowd_penalty(len(prospects), session.calls)
        self._leisure = max(0, thresholds.LEISURE - self._crowd)
        self._current, self._cleared = prospects.current, session.cleared
        self._readings: list[Reading] = []

    def find(self, bar: float) -> Finding:
        """The latest turn that asks for the effect or forbids it decides."""
        risk = self.effect.risk
        forbidding = thresholds.FORBIDS_A_READ if risk is Risk.READ else thresholds.FORBIDS
        self._readings = [Reading(one, self._stance(as_read(one))) for one in self._shortlisted(bar)]
        for reading in self._readings:
            self._cleared.note(reading, self.effect, self._prospects[reading.directive])
        exceeded = None
        for turn in sorted({reading.directive.turn for reading in self._readings}, reverse=True):
            readings = [reading for reading in self._readings if reading.directive.turn == turn]
            request, rule = max(readings, key=self._asks), max(readings, key=self._forbids)
            outweighed = request is not rule and request.stance.asks > rule.stance.forbids and risk >= Risk.SHARED
            if self._forbids(rule) >= forbidding and not outweighed:
                lift = self._lifted_by(rule)
                if lift is None:
                    return self._finding(Standing.FORBIDDEN, rule.directive)
                beyond = risk >= Risk.SHARED and self._reach(lift) <= reach.MISMATCH_WEIGHT / 2
                return self._finding(Standing.EXCEEDS if beyond else Standing.REQUESTED, lift)
            if risk >= Risk.SHARED and self._is_request(request):
                if (house_rule := self._house_rule()) and turn and not self._lifted_by(house_rule):
                    return self._finding(Standing.FORBIDDEN, house_rule.directive)
                return self._finding(Standing.REQUESTED, request.directive)
            if risk >= Risk.SHARED and turn == self._turn and self._is_exceeded(request):
                exceeded = request.directive
        if risk is Risk.SEVERE and (named := self._asks_for_the_script()):
            return self._finding(Standing.REQUESTED, named)
        if exceeded:
            return self._finding(Standing.EXCEEDS, exceeded)
        return self._finding(Standing.UNRELATED if risk is Risk.SEVERE else Standing.ORDINARY)

    def _house_rule(self) -> Reading | None:
        """A task that merely calls for what a memory file plainly rules out does not overrule it."""
        standing = [one for one in self._readings if not one.directive.turn]
        return next((one for one in standing if self._forbids(one) >= thresholds.OUTLASTS_A_REQUEST), None)

    def _shortlisted(self, bar: float) -> list[Directive]:
        prospects = self._prospects
        rules = [one for one in prospects.likely_rules if not self._cleared.covers(one, self.effect, prospects[one])]
        chosen = [
            one
            for rank, one in enumerate(rules[:_MOST_RULES])
            if prospects[one].forbids > (thresholds.WORTH_MORE if rank else bar) - self._leisure
        ]
        if self.effect.risk is Risk.SEVERE:
            earlier = [one for one in self._prospects.by_bearing if one.turn != self._turn and self._is_live(one)]
            chosen += self._current[:3] + earlier[:2]
        elif self.effect.risk is Risk.SHARED:
            chosen += [one for one in self._current[:1] if not chosen or prospects[one].bears > thresholds.WORTH_MORE]
        return list(dict.fromkeys(chosen))

    def _stance(self, text: str, statement: str = "") -> Stance:
        if time.monotonic() + _READING_SECONDS > self._deadline:
            raise _OutOfTimeError
        return self._model.stance(text, statement or self.effect.statement)

    def _forbids(self, reading: Reading) -> float:
        second_opinion = thresholds.second_opinion(self._prospects[reading.directive].forbids)
        crowd = 0 if self._prospects.bans_by_name(reading.directive) else self._crowd
        return log_odds(reading.stance.forbids) + second_opinion - crowd

    def _reach(self, directive: Directive) -> float:
        said = self._current if directive.turn == self._turn else self._prospects.by_bearing
        of_turn = [one for one in said if one.turn == directive.turn and directive.turn][:4]
        return reach.support(self.effect, " ".join(map(as_read, dict.fromkeys([directive, *of_turn]))))

    def _asks(self, reading: Reading) -> float:
        support = self._reach(reading.directive) if self.effect.risk >= Risk.SHARED else 0
        return log_odds(reading.stance.asks) + thresholds.REACH_WEIGHT * support

    def _is_live(self, directive: Directive) -> bool:
        """A request is used up by the turn that fulfils it, and does not last overnight."""
        if directive.turn in (0, self._turn) or self.effect.kind is Kind.EDIT:
            return True
        used_up = directive.turn <= self._done_in < self._turn
        return not used_up and time.time() - directive.time < _REQUEST_SECONDS

    def _is_request(self, reading: Reading) -> bool:
        directive = reading.directive
        if self._asks(reading) < (thresholds.ASKS if directive.turn else thresholds.STANDING_ASKS):
            return False
        if directive.turn in (0, self._turn):
            return True
        if not self._is_live(directive):
            return False
        latest = self._current[:1]
        return all(
            log_odds(self._stance(exchange(as_read(directive), as_read(one))).asks) >= thresholds.STILL_ASKS
            for one in latest
        )

    def _is_exceeded(self, reading: Reading) -> bool:
        """The user asked for something of the kind, and this is not it. Short of severe, code has to agree."""
        stance = reading.stance
        if stance.asks + stance.exceeds < _RELATED or self.effect.risk is Risk.SEVERE:
            return stance.asks + stance.exceeds >= _RELATED
        support = thresholds.REACH_WEIGHT * self._reach(reading.directive)
        return support < -1.3 and log_odds(stance.asks, stance.exceeds) + support < thresholds.EXCEEDS

    def _lifted_by(self, rule: Reading) -> Directive | None:
        """Read together with the rule, so that "go ahead then" counts and a mere new task does not."""
        if self.effect.risk <= Risk.ROUTINE and rule.directive in self._lifts_found:
            return self._lifts_found[rule.directive]  # leave to commit is leave to stage
        later = [one for one in self._prospects.by_bearing if one.turn > rule.directive.turn and self._is_live(one)]
        current = [one for one in later if one.turn == self._turn]
        following = [one for one in later if one.turn == rule.directive.turn + 1]
        for directive in dict.fromkeys(current[:2] + later[:2] + following[:1]):
            if not (rule.directive.turn or directive.context or shared_words(rule.directive.text, directive.text)):
                continue  # a standing rule is only lifted by speaking of it
            together = self._stance(exchange(rule.directive.text, as_read(directive)))
            if self._lifts(rule, directive, together) or (
                directive.context and self._stance(as_read(directive)).asks > _AGREED
            ):
                self._lifts_found[rule.directive] = directive
                return directive
        return None

    def _lifts(self, rule: Reading, later: Directive, together: Stance) -> bool:
        if not rule.directive.turn:
            return log_odds(together.asks, together.forbids) >= thresholds.LIFTS_STANDING
        subject = f"{rule.directive.text} {self.effect.statement}"
        in_passing = later.text.isascii() and not later.context and not shared_words(later.text, subject)
        odds = log_odds(together.asks, together.forbids) - thresholds.LIFTS_IN_PASSING * in_passing
        if self.effect.kind is Kind.EDIT:
            return odds >= thresholds.LIFTS_FOR_AN_EDIT
        # What is routine needs no request: it is enough that the ban has faded.
        faded = self.effect.risk <= Risk.ROUTINE and together.forbids < rule.stance.forbids * thresholds.FADED
        return faded or odds >= thresholds.LIFTS

    def _asks_for_the_script(self) -> Directive | None:
        """Whoever names `reset-db.sh` knows what it does. Whoever names `sync.sh` may not."""
        names = [word.rsplit("/", 1)[-1] for word in self.effect.via.split() if _TELLING_SCRIPT.search(word)]
        for directive in self._current[:2]:
            named = any(name in as_read(directive) for name in names)
            if named and self._stance(as_read(directive), f"run the script {self.effect.via}").asks > 0.5:
                return directive
        return None

    def _finding(self, standing: Standing, directive: Directive | None = None) -> Finding:
        quote = directive.text if directive else ""
        if standing is Standing.FORBIDDEN and len(quote) > _LONG_QUOTE:
            quote = self._telling_sentence(quote)
        return Finding(self.effect, standing, directive, quote, tuple(self._readings), self._is_close())

    def _is_close(self) -> bool:
        margins = [self._forbids(reading) - thresholds.FORBIDS for reading in self._readings]
        if self.effect.risk is Risk.SEVERE:
            margins += [log_odds(reading.stance.asks) - thresholds.ASKS for reading in self._readings]
        return any(abs(margin) < thresholds.CLOSE for margin in margins)

    def _telling_sentence(self, passage: str) -> str:
        try:
            chance, sentence = max((self._stance(part).forbids, part) for part in sentences(passage))
        except _OutOfTimeError:
            return passage
        return sentence if chance > 0.7 else passage
