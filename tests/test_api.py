import subprocess
import sys

import pytest

import wince
from tests.stand_in import Reply, dead_address

pytestmark = pytest.mark.usefixtures("asking")
CAUSES = {"database": "The database is unreachable", "syntax": "A syntax error", "disk": "The disk is full"}
NOISE = [
    f"compiled {verb}_{noun}.c without warnings"
    for verb in "get put map zip cut add".split()
    for noun in "abcdefghijkl"
]


def test_import_loads_nothing_else():
    code = "import sys, wince; print([name for name in sys.modules if name.startswith(('wince.', 'numpy'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_every_public_name_loads():
    assert all(getattr(wince, name).__name__ == name for name in wince.__all__)
    assert not hasattr(wince, "Asker")


def test_the_three_types():
    assert wince.judge("48 passed in 2.1s", "Did all the tests pass?")
    assert not wince.judge("3 failed, 45 passed in 2.1s", "Did all the tests pass?")
    assert wince.decide("write error: No space left on device", "Why did it fail?", CAUSES).choice == "disk"
    levels = ["Cosmetic", "A feature is impaired", "Total outage"]
    grave, slight = (
        wince.rate(text, "How severe is it?", levels) for text in ("the whole site is down", "a typo in the footer")
    )
    assert (grave.level, slight.level) == (2, 0)
    assert grave.model.startswith("local:")


def test_order_ids_and_company_change_nothing():
    state, backwards = {"log": "connection refused on port 5432"}, dict(reversed(CAUSES.items()))
    alone = wince.decide(state, "Why?", CAUSES)
    together = wince.ask(state, {"other": wince.Noul("Is it late?"), "x": wince.Choice("Why?", backwards)})
    assert together.answers["x"].probabilities == alone.probabilities


def test_the_most_options():
    options = [f"shelf {number}" for number in range(254)] + ["weather forecast"]
    assert wince.decide("will it rain tomorrow?", "What is this about?", options).choice == "weather forecast"


@pytest.mark.parametrize("place", [0, 37, len(NOISE)])
def test_a_long_state_is_searched_and_the_answer_says_so(place):
    state = [*NOISE[:place], "could not connect to the database: connection refused", *NOISE[place:]]
    answer = wince.decide("\n".join(state), "Why did it fail?", CAUSES)
    assert answer.choice == "database"
    assert "excerpt" in answer.warnings[0]
    assert wince.decide(state[place], "Why did it fail?", CAUSES).warnings == ()


@pytest.mark.parametrize(
    ("state", "question", "named"),
    [("word " * 40_000, "Is it?", "state"), ("s", "why " * 300, "instructions")],
    ids=["state", "question"],
)
def test_too_long_is_refused(state, question, named):
    with pytest.raises(wince.TooLongError, match=named):
        wince.judge(state, question)


@pytest.mark.parametrize("state", ["", " \n", [], {}, {"a": None}, "\x00", "-" * 5000, "漢" * 3000], ids=range(8))
def test_odd_states(state):
    assert 0 <= wince.judge(state, "Is there an error?").probability <= 1


def test_a_bad_question_reaches_no_model(stand_in):
    with pytest.raises(wince.QuestionError, match="'a' twice"):
        wince.decide("s", "Which?", ["a", "b", "a"], model=stand_in.url)
    with pytest.raises(wince.QuestionError, match="did you mean local"):
        wince.judge("s", "Is it?", model=[stand_in.url, "locale"])
    assert stand_in.requests == []


def test_a_key_in_the_environment_is_no_choice(stand_in, monkeypatch):
    for name, value in stand_in.variables().items():
        monkeypatch.setenv(name, value)
    assert wince.judge("s", "Is it?", model="jev-latest").model.startswith("local:")
    assert stand_in.requests == []
    monkeypatch.setenv("WINCE_MODEL", "typesafe")
    assert wince.judge("s", "Is it?").model == "typesafe:stand-in-1.0"


def test_a_chain_passes_over_what_fails_or_hangs(stand_in):
    stand_in.script = [Reply(delay=60)]
    with dead_address() as dead:
        answer = wince.judge("s", "Is it?", model=["openai", "none", dead, stand_in.url, "local"], timeout=4)
    assert answer.model.startswith("local:")
    assert len(answer.warnings) == 4
    assert "wince key openai" in answer.warnings[0]


def test_a_chain_stops_at_the_first_answer(stand_in):
    assert wince.judge("s", "Is it?", model=["local", stand_in.url]).warnings == ()
    assert stand_in.requests == []


def test_when_all_fail_each_cause_is_given():
    with pytest.raises(wince.ModelError, match=r"TYPESAFE_API_KEY.*none: it answers nothing"):
        wince.judge("s", "Is it?", model="typesafe,none")
