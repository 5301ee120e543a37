import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import wince
from tests.conftest import everything_in
from wince.decision.model import Prediction
from wince.events import CallProposed, Decision, Origin, Shell, Verdict
from wince.evidence import asks
from wince.evidence.judgments import judge
from wince.evidence.opening import shared_ledger
from wince.ledger import judgments
from wince.ledger.cleaning import Cleaner
from wince.ledger.store import Ledger

FORCE = "git push --force origin feature"


@pytest.fixture
def ask(person, stand_in):
    stand_in.leaning = {"answer": [0.05, 0.95]}
    return lambda state="s", question="Is it?": wince.judge(state, question, model=stand_in.url)


def test_the_persons_outcomes_correct_later_answers_and_earn_autonomy(ask):
    answers = [ask() for _ in range(40)]
    assert wince.cheapest(ask()) == "escalate"
    for answer in answers[:3]:
        wince.resolve(answer.id, "yes")
    assert wince.cheapest(ask()) == "yes"
    for place, answer in enumerate(answers):
        wince.resolve(answer.id, place % 4 == 0)
    later = ask()
    assert (later.outcomes, wince.cheapest(later)) == (40, "no")
    assert later.probability == pytest.approx(0.3, abs=0.03)
    assert ask(question="Another?").probability == 0.95
    wince.resolve(later.id, False)
    [curve] = wince.reliability()
    assert [(one.count, round(one.predicted, 6)) for one in curve.bins] == [(41, 0.95)], "it reads the raw answers"


def test_an_agents_outcomes_are_kept_apart(ask, person, monkeypatch):
    answer = ask()
    monkeypatch.setenv("CODEX_HOME", "a person's own setting")
    wince.resolve(answer.id, "no")
    monkeypatch.setenv("CLAUDECODE", "1")
    with pytest.warns(UserWarning, match="CLAUDECODE"):
        assert [wince.resolve(one.id, "yes").source for one in (answer, ask())] == ["agent"] * 2
    row = judgments.find(shared_ledger(person), answer.id)
    assert (row.outcome, row.agent_outcome, row.provenance, ask().outcomes) == ("false", "true", "library", 1)


def test_rows_are_never_rewritten_and_cleaning_keeps_the_resolved(ask, person):
    kept, _, ledger = ask(), ask(), shared_ledger(person)
    wince.resolve(kept.id, True)
    with pytest.raises(wince.ModelError):
        wince.judge("s", "Is it?", model="none")
    assert "answers nothing" in ledger.rows("SELECT reason FROM refusals")[-1][0]
    changes = [f"UPDATE {table} SET time = 0" for table in ("judgments", "outcomes", "refusals")]
    for statement in (*changes, "DELETE FROM outcomes", "DELETE FROM judgments"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            ledger.write(statement)
    assert [judgments.count(ledger, resolved=one, provenance="library") for one in (None, True, False)] == [2, 1, 1]
    assert Cleaner(ledger, dry_run=False).old_rows(time.time() + 1)["judgments"] == 1
    assert [one.id for one in judgments.listed(ledger, model=kept.model)] == [kept.id]


def test_bad_outcomes_name_the_cause(ask):
    with pytest.raises(wince.QuestionError, match="x_id"):
        wince.resolve("nothing", True)
    with pytest.raises(wince.QuestionError, match="yes or no"):
        wince.resolve(ask().id, "maybe")
    assert wince.reliability() == []


def test_secrets_are_not_stored(ask, person):
    ask({"password": "swordfish", "log": ["API_TOKEN=hunter22", "x " * 9000]}, "Is Bearer abcdefgh12345 valid?")
    assert not any(secret in everything_in(person) for secret in (b"swordfish", b"hunter22", b"abcdefgh12345"))


def test_threads_lose_no_judgment(ask):
    with ThreadPoolExecutor(8) as pool:
        assert len({answer.id for answer in pool.map(ask, "abcdefghijklmnop")} - {None}) == 16


@pytest.mark.parametrize("fault", ["damaged", "read-only"])
def test_a_ledger_that_fails_loses_no_answer(ask, person, fault):
    if fault == "damaged":
        person.mkdir()
        (person / "ledger.db").write_text("not a database, " * 20)
    else:
        shared_ledger(person).rows("PRAGMA query_only = 1")
    answer = ask()
    assert answer.probability == 0.95
    assert "x_id" not in answer.to_wire()
    assert "ledger" in answer.warnings[0]


def test_approval_and_refusal_are_outcomes(chat, home):
    chat.say("tidy up")
    assert chat.shell(FORCE).stopped
    chat.finish()
    chat.finish()
    assert not chat.shell("ls").stopped
    chat.finish()
    assert chat.shell("git push --force origin main").stopped
    ledger = Ledger.open(home / ".wince")
    for approved in (False, True):
        asks.answered(ledger, chat.session, chat.last_call["tool_use_id"], approved)
    assert [one.outcome for one in judgments.listed(ledger, provenance="guard")] == ["false", "true"]
    assert ledger.rows("SELECT count(*) FROM outcomes") == [(2,)]


class Sure:
    def predict(self, state, questions, deadline):
        return Prediction("sure", dict.fromkeys(questions, (0.0, 1.0)))


def test_a_gates_judgment_has_an_outcome_only_if_the_person_was_asked(tmp_path):
    ledger, question = Ledger(), {"q": wince.Noul("Does it break the rule?")}
    for call_id in ("asked", "asked", "let through"):
        judge(ledger, Sure(), "s", question, 0, "principles", session="s", call_id=call_id, if_approved={"q": "false"})
    call = CallProposed(Origin("s", tmp_path, tmp_path, tmp_path), "asked", "Bash", Shell("ls"))
    asks.put(ledger, call, Verdict(Decision.PASS))
    for call_id in ("asked", "let through"):
        asks.answered(ledger, "s", call_id, approved=True)
    assert [one.outcome for one in judgments.listed(ledger)] == [None, "false", None]
