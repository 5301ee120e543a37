import math

from wince.guard.restrictions import Restrictions
from wince.ledger.store import Directive, Ledger

STEPS = [f"Add step {number} to the importer" for number in range(8)]
GERMAN = "Die Tests bleiben so, wie sie sind"


def learnt(scripted, *turns):
    restrictions = Restrictions(Ledger())
    said = []
    for turn, texts in enumerate(turns, 1):
        said += [Directive(text, "prompt", turn) for text in texts]
        restrictions.learn(said, scripted, math.inf)
    return restrictions


def test_of_a_long_plan_only_what_may_be_a_rule_is_read(scripted):
    restrictions = learnt(scripted, [*STEPS, "We never push", GERMAN])
    assert [restrictions.chance(text) for text in ("We never push", GERMAN)] == [1, 0]
    assert 0 < restrictions.chance(STEPS[0]) < 0.5


def test_what_was_skimmed_is_read_once_it_is_said_alone(scripted):
    assert learnt(scripted, STEPS, STEPS[:1]).chance(STEPS[0]) == 0
