"""The logic, against a scripted model behind a real server."""

import dataclasses
import math

import pytest

import wince
from tests.conftest import everything_in
from tests.stand_in import Reply, dead_address
from wince import memory
from wince.evidence.opening import shared_ledger
from wince.ledger import judgments

NOTES = ["Lunch is at noon", "The cache is in Redis", "Flush the Redis cache with make flush", "Use tabs", "A cache"]
WEIGHTS = [1, 0, None, 3, 1]
BY_IMPORTANCE = (3, 0, 4, 1, 2)
TASK = "Flush the Redis cache"


@pytest.fixture
def leaning(person, stand_in):
    """Scripts the next answers, and returns the arguments that ask for them with time to spare."""

    def script(*distributions):
        for one in distributions:
            answer = (
                {"type": "score", "score": sum(n * p for n, p in enumerate(one)), "probabilities": dict(enumerate(one))}
                if isinstance(one, list)
                else {"type": "noul", "noul": one}
            )
            stand_in.script.append(Reply({"model": "m", "answers": {"answer": answer}}))
        return {"model": stand_in.url, "budget": 30}

    return script


def states(stand_in):
    return [one.body["state"] for one in stand_in.requests]


def everything(**options):
    return (
        memory.same_fact("the port is 80", "The port is 81", **options),
        memory.worth_keeping("Use tabs", **options),
        memory.importance("Use tabs", **options),
        memory.relevant(NOTES, TASK, importance=WEIGHTS, **options),
    )


def assert_fell_back(results, reason):
    same, kept, rated, ranked = results
    assert {(one.abstain, one.fallback, one.reason, one.calibrated) for one in results} == {(True, True, reason, False)}
    assert all(one.warnings for one in results)
    assert (bool(same), same.score, same.id) == (False, 0.6, None)
    assert (kept.keep, kept.p_true, kept.escalate) == (None, None, True)
    assert (rated.level, rated.score, rated.interval) == (None, None, None)
    assert (ranked.order, ranked.chosen, ranked.scores) == (BY_IMPORTANCE, (), (None,) * 5)


@pytest.mark.parametrize(("chance", "sure"), [(0.95, True), (0.05, False), (0.7, None)])
def test_yes_no_and_unsure(leaning, stand_in, chance, sure):
    same = memory.same_fact("one", "two", kind="rule", **leaning(chance))
    kept = memory.worth_keeping("note", "seen", **leaning(chance))
    assert (same.same, bool(same), same.score, same.abstain) == (bool(sure), bool(sure), chance, sure is None)
    assert (kept.keep, bool(kept), kept.p_true, kept.escalate) == (sure, bool(sure), chance, sure is None)
    assert (kept.reason, kept.fallback, kept.calibrated) == ("unsure" if sure is None else None, False, False)
    assert states(stand_in) == [{"a": "one", "b": "two", "kind": "rule"}, {"delta": "note", "evidence": "seen"}]


def test_importance_gives_no_level_when_unsure_and_no_interval_without_a_calibration(leaning, stand_in):
    sure = memory.importance("one", **leaning([0, 0, 0.1, 0.9]))
    unsure = memory.importance("two", **leaning([0.4, 0.1, 0.1, 0.4]))
    assert (sure.level, sure.score, sure.interval, sure.calibrated) == (3, 2.9, None, False)
    assert (unsure.level, unsure.score, unsure.abstain) == (None, 1.5, True)
    assert states(stand_in) == [{"item": "one"}, {"item": "two"}]


def test_a_batch_asks_about_the_most_alike_first_and_keeps_what_it_got(leaning, stand_in):
    options = leaning(0.9)
    stand_in.usual = Reply(status=401)
    results = memory.same_fact("tabs in Go", ["lunch", "use tabs in Go", " tabs  in Go\n"], **options)
    assert [(one.same, one.reason) for one in results] == [(False, "unavailable"), (True, None), (True, "identical")]
    assert memory.same_fact("a", [], **options) == []


def test_three_items_at_most_are_read_and_the_inputs_stay(leaning, stand_in):
    notes, weights = [*NOTES, *(f"Filler {n}" for n in range(500))], [*WEIGHTS, *[0] * 500]
    before = list(notes), list(weights)
    found = memory.relevant(notes, TASK, importance=weights, **leaning([0.2, 0.8], [0.1, 0.9], [0.9, 0.1]))
    assert states(stand_in) == [{"item": NOTES[place], "task": TASK} for place in (2, 1, 4)]
    assert (found.order[:5], found.chosen, found.fallback, found.reason) == ((1, 2, 4, 3, 0), (1, 2), False, None)
    assert found.scores[:5] == (None, 0.9, 0.8, None, 0.1)
    assert [bool(one) for one in found.ids] == [one is not None for one in found.scores]
    assert sorted(found.order) == list(range(505))
    assert (notes, weights) == before
    assert memory.relevant([], TASK).order == ()


def test_unsure_of_every_item_it_ranks_by_importance(leaning):
    found = memory.relevant(NOTES, TASK, importance=WEIGHTS, **leaning(*[[0.4, 0.6]] * 3))
    assert (found.order, found.chosen, found.fallback, found.reason) == (BY_IMPORTANCE, (), True, "unsure")


def test_what_was_read_before_a_fault_is_used(leaning, stand_in):
    options, stand_in.usual = leaning([0.1, 0.9]), Reply(status=401)
    found = memory.relevant(NOTES, TASK, **options)
    assert (found.order[0], found.chosen, found.fallback, found.reason) == (2, (2,), False, "unavailable")


def test_answers_are_recorded_once_redacted_and_repeat(leaning, stand_in, person):
    first, again = everything(**leaning()), everything(model=stand_in.url, budget=5)
    assert (first, first[0].id, first[3].ids) == (again, again[0].id, again[3].ids)
    assert memory.importance("Use tabs", model=stand_in.url, budget=0) == first[2]
    assert len(stand_in.requests) == judgments.count(shared_ledger(person), provenance="memory") == 6
    assert wince.resolve(first[0].id, "no").outcome == "false"
    with pytest.raises(dataclasses.FrozenInstanceError):
        first[0].same = True
    memory.importance("PASSWORD=hunter22", **leaning())
    assert "hunter22" not in str(states(stand_in))
    assert b"hunter22" not in everything_in(person)


def test_a_missing_model_degrades(person):
    assert_fell_back(everything(model="none"), "unavailable")
    assert_fell_back(results := everything(budget=30), "unavailable")
    assert "wince model pull local" in results[0].warnings[0]
    with dead_address() as address:
        assert memory.importance("a", model=address).reason == "unavailable"
    assert not memory.load(model="none")


def test_a_model_that_never_answers_is_late_and_is_asked_again(leaning, stand_in):
    assert memory.load(model=stand_in.url)
    stand_in.usual = Reply(delay=3600)
    assert_fell_back(everything(model=stand_in.url, budget=0.1), "late")
    stand_in.usual = Reply()
    assert not any(one.fallback for one in everything(**leaning()))


def test_a_hosted_model_in_the_settings_is_not_sent_notes(person, stand_in, monkeypatch):
    monkeypatch.setenv("WINCE_MODEL", stand_in.url)
    assert_fell_back(everything(budget=30), "unavailable")
    assert stand_in.requests == []


def test_a_broken_ledger_costs_only_the_id(leaning, person):
    person.mkdir()
    (person / "ledger.db").write_text("not a database" * 100)
    found = memory.worth_keeping("note", **leaning(0.9))
    assert (found.keep, found.id, "ledger" in found.warnings[0]) == (True, None, True)


def test_calibrations(leaning, stand_in):
    def calibrate(count):
        examples = [({"item": f"note {number}"}, 0) for number in range(count)]
        wince.calibrate(examples, memory.QUESTIONS["importance"], name="n", model=stand_in.url)
        return memory.importance("Use tabs", calibration="n", **leaning())

    too_few, enough = calibrate(3), calibrate(30)
    assert (too_few.calibrated, too_few.abstain, too_few.level) == (False, True, None)
    assert (enough.calibrated, enough.level, enough.interval) == (True, 0, pytest.approx((0, 0.8), abs=1e-4))
    with pytest.raises(wince.QuestionError, match="another question"):
        memory.worth_keeping("note", calibration="n", budget=0)
    with pytest.raises(wince.QuestionError, match="for the model"):
        memory.importance("note", calibration="n", **leaning([1, 0, 0, 0]))


@pytest.mark.parametrize(
    ("field", "call"),
    [
        ("a", lambda: memory.same_fact(None, "b")),
        ("b.1", lambda: memory.same_fact("a", ["b", " "])),
        ("kind", lambda: memory.same_fact("a", "b", kind=3)),
        ("delta", lambda: memory.worth_keeping("\ud800")),
        ("item", lambda: memory.importance("")),
        ("items", lambda: memory.relevant("one note", "task")),
        ("items", lambda: memory.relevant({"a", "b"}, "task")),
        ("importance", lambda: memory.relevant(["a"], "task", importance=[1, 2])),
        ("importance.0", lambda: memory.relevant(["a"], "task", importance=[math.nan])),
        ("budget", lambda: memory.importance("a", budget=-1)),
        ("budget", lambda: memory.importance("a", budget="1")),
        ("model", lambda: memory.importance("a", model="lcoal")),
        ("calibration", lambda: memory.same_fact("a", "a", calibration="unknown")),
    ],
)
def test_bad_arguments_name_the_field(person, field, call):
    with pytest.raises(wince.QuestionError, match=f"^{field}: "):
        call()
