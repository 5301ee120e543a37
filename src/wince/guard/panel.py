"""Who judges a call's effects: the local judge, the user's chosen models, or the rules alone."""

import time
from collections.abc import Mapping, Sequence

from wince.config.keys import Config
from wince.effects.effect import Effect, Risk
from wince.guard import judge
from wince.guard.finding import Finding
from wince.guard.judge import without_model
from wince.guard.prospects import as_read
from wince.guard.session import Session
from wince.ledger.store import Directive
from wince.models.loading import ModelSource
from wince.models.overlap import shared_words
from wince.storage import WinceError

_LOCAL_SHARE = 0.6
"""Of the time left, when another model is to be asked after the local judge."""
_MARGIN_SECONDS, _GRACE_SECONDS = 0.05, 0.02


def findings(
    effects: Sequence[Effect],
    restricts: Mapping[Directive, float | None],
    models: ModelSource,
    session: Session,
    config: Config,
    deadline: float,
) -> tuple[list[Finding], str]:
    """With what went wrong with the chosen models, if anything. The local judge's findings then stand."""
    if config.guard_model == ("none",):
        return [without_model(effect) for effect in effects], ""
    chosen, now = [name for name in config.guard_model if name != "local"], time.monotonic()
    until = now + (deadline - now) * _LOCAL_SHARE if chosen else deadline
    local = models.wait(until - now)
    found = judge.findings(effects, restricts, local, session, until) if local else list(map(without_model, effects))
    if time.monotonic() > deadline + _GRACE_SECONDS:  # the hook has given the rules' answer, so that is the verdict
        return list(map(without_model, effects)), ""
    if not chosen:
        return found, ""
    known = {finding.effect: finding for finding in found}
    always = config.guard_when == "always" and config.guard_model[0] != "local"
    # The local judge ends at its first stop. What it left unread is as open as that stop is.
    unread = [without_model(effect) for effect in effects if effect not in known]
    doubtful = [one for one in found if always or one.unsure]
    doubtful += unread if any(one.stops for one in doubtful) else []
    doubtful = [one for one in doubtful if one.effect.risk > Risk.READ or one.readings]
    if not doubtful:
        return found, ""
    doubtful.sort(key=lambda one: (one.stops, one.effect.risk), reverse=True)
    try:
        from wince.guard.consultation import consult
        from wince.models import names
        from wince.models.chain import Chain

        chain = Chain(names.split(chosen), config.environment)
        bearing = _bearing(restricts, doubtful)
        weighed = consult(chain, doubtful, bearing, session.turn, deadline - _MARGIN_SECONDS)
    except WinceError as error:
        return found, str(error)
    return list(({one.effect: one for one in (*unread, *found, *weighed)}).values()), ""


def _bearing(restricts: Mapping[Directive, float | None], findings: Sequence[Finding]) -> dict[Directive, float]:
    """What the local judge read comes first, then likely rules and passages that share words with the call."""
    read = {reading.directive for finding in findings for reading in finding.readings}
    statement = findings[0].effect.statement
    return {
        one: 10 * (one in read)
        + 2 * (0.5 if chance is None else chance)
        + min(2, shared_words(as_read(one), statement))
        for one, chance in restricts.items()
    }
