from wince.decision.stance import Prospect, Stance
from wince.effects.effect import Effect, Kind, Risk
from wince.guard.cleared import Cleared
from wince.guard.finding import Reading
from wince.ledger.store import Directive

RULE = Directive("Don't run the integration tests", "prompt", 1)
FAINT, STRONG = Prospect(-1, 0), Prospect(2, 0)


def running(command, risk=Risk.ROUTINE):
    return Effect(Kind.BUILD, risk, "run the tests", command)


def after_reading(forbids):
    cleared = Cleared()
    cleared.note(Reading(RULE, Stance(0, forbids, 0, 1 - forbids)), running("go test ./cart"), FAINT)
    return cleared


def test_a_like_call_is_not_read_again():
    assert after_reading(0.01).covers(RULE, running("go test ./shop"), FAINT)


def test_anything_more_telling_is():
    cleared = after_reading(0.01)
    assert not cleared.covers(RULE, running("go test ./integration"), FAINT)
    assert not cleared.covers(RULE, running("go test ./shop"), STRONG)
    assert not cleared.covers(RULE, running("go test ./shop", Risk.SHARED), FAINT)


def test_a_doubtful_reading_clears_nothing():
    assert not after_reading(0.2).covers(RULE, running("go test ./shop"), FAINT)
