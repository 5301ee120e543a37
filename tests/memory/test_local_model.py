import subprocess
import sys

import pytest

from tests.stand_in import Reply
from wince import memory
from wince.models import base

NOTES = ["Lunch is at noon", "Use tabs", "The logo is blue", "Invoices are monthly", "Postgres needs a restart"]


@pytest.mark.usefixtures("asking")
def test_unmistakable_cases():
    assert memory.load(NOTES)
    same, other = memory.same_fact(
        "The API is on port 80", ["The API runs on port 80", "Lunch is at noon"], budget=None
    )
    assert same.score > 0.5 > other.score
    assert same.model.startswith("local:")
    found = memory.relevant(NOTES, "Reboot the database server", budget=None)
    assert found.scores[4] is not None, "it shares no word with the task, so only its meaning can shortlist it"
    assert found.scores.count(None) == 2


@pytest.mark.usefixtures("asking")
@pytest.mark.parametrize(("chances", "first"), [((0.95, 0.9), 1), ((0.99, 0.01), 0)])
def test_likeness_decides_unless_the_model_clearly_prefers_another(stand_in, chances, first):
    for chance in reversed(chances):  # the likelier note is asked about first
        answer = {"type": "score", "score": chance, "probabilities": {"0": 1 - chance, "1": chance}}
        stand_in.script.append(Reply({"model": "m", "answers": {"answer": answer}}))
    notes = ["Lunch is at noon", "Restart Postgres with make db"]
    found = memory.relevant(notes, "Restart Postgres", budget=None, model=[stand_in.url, "local"])
    assert (found.scores, found.order[0]) == (pytest.approx(chances), first)


@pytest.mark.usefixtures("asking")
def test_a_note_that_is_too_long_does_not_spoil_its_batch():
    long, short = memory.same_fact("Use tabs", ["Use tabs " * 200_000, "Lunch is at noon"], budget=None)
    assert (long.reason, long.same, short.fallback) == ("unavailable", False, False)


@pytest.mark.usefixtures("asking")
@pytest.mark.parametrize(("then", "told"), [("", "loading"), ("print(ask(60).fallback)", "loading False")])
def test_the_first_call_starts_the_loading_and_the_program_still_ends_cleanly(then, told):
    program = (
        f"from wince import memory\nask = lambda s: memory.importance('a', budget=s)\nprint(ask(0.1).reason)\n{then}"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr, done.stdout.split()) == (0, "", told.split())


def test_a_damaged_model_degrades_and_names_the_remedy(person):
    base.GENERAL.folder(person).mkdir(parents=True)
    for name in base.GENERAL.files:
        (base.GENERAL.folder(person) / name).write_text("damaged")
    assert not memory.load()
    found = memory.importance("Use tabs")
    assert (found.reason, "--force" in found.warnings[0]) == ("unavailable", True)
