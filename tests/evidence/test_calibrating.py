import json
import subprocess
from itertools import product

import pytest

import wince
from benchmarks.stage import WINCE
from tests.conftest import everything_in
from tests.service.test_http import post, serving
from tests.service.test_mcp import converse
from wince.evidence.opening import shared_ledger
from wince.ledger import judgments

QUESTION = {"type": "choice", "instructions": "Which?", "criteria": {"b": None, "a": None}}
EXAMPLES = [{"text": f"text {number}, PASSWORD=hunter22", "label": "b"} for number in range(30)]


def run(*arguments, given=""):
    done = subprocess.run([WINCE, *arguments], input=given, text=True, capture_output=True)
    assert "Traceback" not in done.stderr, done.stderr
    return done


@pytest.fixture
def hosted(person, stand_in, monkeypatch):
    """The stand-in always leans to the first option."""
    monkeypatch.setenv("WINCE_MODEL", stand_in.url)
    return wince.calibrate(EXAMPLES, QUESTION, name="n")


def decide(options=("b", "a"), **more):
    return wince.decide("s", "Which?", options, calibration="n", **more)


def test_the_commands(person, stand_in, tmp_path, monkeypatch):
    monkeypatch.setenv("WINCE_MODEL", stand_in.url)
    (tmp_path / "q.json").write_text(json.dumps(QUESTION))
    (tmp_path / "rows").write_text("\n".join(map(json.dumps, EXAMPLES)))
    told = run("calibrate", "rows", "--question", "q.json", "--name", "n", "--error", "0.1").stdout
    assert "at most 10% error with 90% confidence. It will abstain on about 0%" in told
    assert "None could be spared for learning. On the 30 held out" in told
    assert b"hunter22" not in everything_in(person / "calibrations")
    assert "at least 45 examples" in run("calibrate", "--refit", "--name", "n", "--error", "0.05").stdout
    lines = [{"state": "s", "questions": {"any id": one}} for one in (QUESTION, QUESTION | {"instructions": "Why?"})]
    done = run("ask", "--json", "--calibration", "n", given="\n".join(map(json.dumps, lines)))
    answered, refused = map(json.loads, done.stdout.splitlines())
    answer = answered["answers"]["any id"]
    assert (answer["x_set"], answer["x_abstain"]) == (["b", "a"], True)
    assert "another question" in refused["error"]["message"]
    assert run("resolve", answer["x_id"], "A").stdout == f"Recorded a for {answer['x_id']}.\n"
    [curve] = map(json.loads, run("reliability", "--json").stdout.splitlines())
    assert curve["bins"] == [{"low": 0.8, "high": 0.9, "count": 1, "predicted": 0.8, "observed": 0}]


def test_mcp_and_http(hosted, person, stand_in):
    asked = {"state": "s", "question": "Which?", "options": ["b", "a"], "calibration": "n"}
    calls = [("wince_decide", asked), ("wince_resolve", {"id": decide().id, "outcome": "a"})]
    _, (decided, resolved) = converse(person, calls, "--model", stand_in.url)
    assert (decided.structured_content["x_set"], decided.structured_content["x_abstain"]) == (["b"], False)
    assert (resolved.structured_content["source"], wince.reliability()) == ("agent", [])
    body = {"state": "s", "questions": {"q": QUESTION}}
    with serving(person, "--model", stand_in.url, "--calibration", "n") as url:
        assert post(url, json.dumps(body)).json()["answers"]["q"]["x_set"] == ["b"]
        for field, name in product(("x_calibration", "calibration"), ("other", "../n", 3)):
            assert post(url, json.dumps(body | {field: name})).status_code == 422
    assert judgments.provenances(shared_ledger(person)) == ["http", "library", "mcp"]


def test_another_model_or_question_is_refused_until_it_is_refitted(hosted, person, stand_in, monkeypatch):
    stand_in.leaning = {"answer": [0.2, 0.8]}
    assert decide(["a", "b"]).set == ("b",)
    stand_in.leaning = {}
    with pytest.raises(wince.QuestionError, match="'other' differs"):
        wince.ask("s", {"same": QUESTION, "other": wince.Noul("Which?")}, calibration="n")
    monkeypatch.setattr("tests.stand_in.VERSION", "stand-in-2.0")
    with pytest.raises(wince.QuestionError, match="wince calibrate --refit --name n"):
        decide()
    assert shared_ledger(person).rows("SELECT count(*) FROM refusals") == [(2,)]
    assert wince.calibrate(name="n", refit=True).model == decide().model != hosted.model


def test_outcomes_that_contradict_it_warn_and_do_not_bend_it(hosted):
    for _ in range(25):
        assert wince.resolve(decide().id, "b").warnings == ()
    with pytest.warns(UserWarning, match="contradict"):
        [wince.resolve(decide().id, "a") for _ in range(12)]
    assert "12 of 37" in decide().warnings[0]
    assert decide().probabilities["b"] == 0.8


def test_from_the_ledger_and_repeats_count_once(person, stand_in):
    ask = {"question": wince.Noul("Is it?"), "name": "n", "model": stand_in.url}
    with pytest.raises(wince.WinceError, match="no outcomes"):
        wince.calibrate(**ask)
    for number in [*range(22), 0]:
        wince.resolve(wince.judge({"n": number}, "Is it?", model=stand_in.url).id, False)
    made = wince.calibrate(**ask)
    assert (made.to_wire()["examples"], made.promises) == (22, True)
    assert "1 were left out" in made.warnings[0]
    assert wince.judge("s", "Is it?", model=stand_in.url, calibration="n").to_wire()["x_set"] == ["false"]


def test_a_score_gets_an_interval(person, stand_in):
    levels = ["Low", "Middling", "High"]
    wince.calibrate([(str(n), n % 2) for n in range(30)], wince.Score("How?", levels), name="n", model=stand_in.url)
    answer = wince.rate("s", "How?", levels, model=stand_in.url, calibration="n").to_wire()
    assert (answer["x_interval"], answer["x_abstain"], "x_set" in answer) == ([0, 1], True, False)


@pytest.mark.parametrize(("content", "cause"), [("{", "damaged"), ("[]", "damaged"), ('{"format": 99}', "newer")])
def test_a_file_that_cannot_be_read(hosted, person, content, cause):
    (person / "calibrations/n.json").write_text(content)
    with pytest.raises(wince.QuestionError, match=cause):
        decide()


@pytest.mark.usefixtures("asking")
def test_the_local_model_learns_labels_that_mean_nothing_to_it():
    starts = ["I have a problem with {}", "Please help me with {}", "What is wrong with {}?", "A question about {}"]
    topics = {
        "team 1": [
            "my invoice",
            "the bill",
            "a payment",
            "my refund",
            "the charge",
            "the fee",
            "the price",
            "a receipt",
        ],
        "team 2": ["my login", "the password", "signing in", "my username", "logging in", "the sign-in page"],
    }
    rows = [(start.format(topic), team) for team in topics for topic in topics[team] for start in starts]
    made = wince.calibrate(rows, wince.Choice("Who?", dict.fromkeys(topics)), name="teams", error=0.2)
    known, strange = (
        wince.decide(text, "Who?", list(topics), calibration="teams")
        for text in ("I have a problem with the login password", "Bake the loaf for forty minutes")
    )
    assert made.trial.accuracy > 0.9
    assert (known.choice, strange.abstains) == ("team 2", True)


def test_a_rubric_of_numbers_is_not_misread(person, stand_in):
    stars = wince.Score("How many stars?", ["1", "2", "3", "4", "5"])
    with pytest.raises(wince.WinceError, match=r"examples\[1\].*counting the first as 0"):
        wince.calibrate([("poor", "1"), ("superb", "5")], stars, name="n", model=stand_in.url)


def test_a_correction_says_what_it_replaces_and_a_filter_says_what_it_hides(person, stand_in):
    answer = wince.judge("s", "Is it?", model=stand_in.url)
    assert [wince.resolve(answer.id, word).replaces for word in ("no", "N")] == [None, None]
    assert run("resolve", answer.id, "yes").stdout == f"Recorded true for {answer.id}, in place of false.\n"
    assert f"There are some for {answer.model}" in run("reliability", "--model", "local").stdout
