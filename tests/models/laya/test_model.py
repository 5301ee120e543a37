import itertools
import math
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.models.laya.cases import ANGER, CASES, TEAM, TICKET, TOO_MANY_OPTIONS, TURNS, URGENT
from wince.decision.model import ModelError, TooLongError
from wince.decision.questions import Noul, question_from
from wince.models.laya import model as laya


def ask(model, state, questions, deadline=math.inf):
    return model.predict(state, {name: question_from(one) for name, one in questions.items()}, deadline)


def test_a_request_that_fits_has_no_warnings(tiny_model):
    prediction = ask(tiny_model(), TICKET, {"urgent": URGENT, "anger": ANGER})
    assert (prediction.model, prediction.warnings) == ("laya:tiny", ())


@pytest.mark.parametrize(
    ("case", "warning"),
    [
        ("long string", "read only the first"),
        ("long list", "read only the last"),
        ("no room for the state", "read none of the state's"),
        ("long instructions", "of the instructions'"),
        ("long option", "cut 1 of the 2 options short (for long)"),
        ("squeezed options", "saw only 1 different texts among the 20 options"),
    ],
)
def test_every_cut_is_reported(tiny_model, case, warning):
    assert warning in "\n".join(ask(tiny_model(), *CASES[case]).warnings)


def test_questions_with_the_same_loss_share_a_warning(tiny_model):
    (warning,) = ask(tiny_model(), TURNS, {"a": URGENT, "b": URGENT}).warnings
    assert warning.endswith("(for a, b)")


def test_options_that_cannot_fit_are_refused(tiny_model):
    with pytest.raises(TooLongError, match=r"questions.many: only 38 of its 39 options fit.*fewer options"):
        ask(tiny_model(), TICKET, {"urgent": URGENT, "many": TOO_MANY_OPTIONS})


def test_a_noul_needs_no_instructions(tiny_model):
    chances = ask(tiny_model(), TICKET, {"bare": Noul(criteria={"true": "a refund"})}).distributions["bare"]
    assert len(chances) == 2 and sum(chances) == pytest.approx(1)


def test_a_tuple_is_read_as_an_array(tiny_model):
    assert ask(tiny_model(), tuple(TURNS), {"urgent": URGENT}) == ask(tiny_model(), TURNS, {"urgent": URGENT})


def test_the_deadline_is_checked_before_each_row(tiny_model, monkeypatch):
    with pytest.raises(ModelError, match="after 0 of 1"):
        ask(tiny_model(), TICKET, {"urgent": URGENT}, time.monotonic() - 1)
    monkeypatch.setattr(laya, "time", SimpleNamespace(monotonic=itertools.count().__next__))
    with pytest.raises(ModelError, match=r"after 2 of 3 questions.*more time"):
        ask(tiny_model(), TICKET, dict.fromkeys("abc", URGENT), deadline=2)


def test_an_int8_answer_depends_on_no_other_question_or_thread(tiny_model):
    model, questions = tiny_model(precision="int8"), {"urgent": URGENT, "team": TEAM, "anger": ANGER}
    together = ask(model, TICKET, questions).distributions
    with ThreadPoolExecutor(3) as pool:
        alone = list(pool.map(lambda name: ask(model, TICKET, {name: questions[name]}), [*questions] * 4))
    assert all(one.distributions.items() <= together.items() for one in alone)
