import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks import stage
from tests.conftest import everything_in
from tests.review.viewing import refuse, run, viewer_fixture
from wince.context.archive import Archive
from wince.decision.questions import Noul
from wince.ledger import judgments
from wince.ledger.store import Mark
from wince.models.base import STANCE
from wince.review.clean import seconds_in
from wince.storage import WinceError

wince = viewer_fixture()
LONG_AGO = (time.time() - 40 * 86_400,) * 2


def test_old_rows_go_and_what_matters_stays(wince, chat, new_hook, project):
    wince("rules", "add", "never push")
    wince("rules", "allow", "git stash drop")
    chat.say("tidy up the zebra")
    run(chat, "echo giraffe", "giraffe")
    chat.shell("git reset --hard")
    refuse(chat)
    chat.shell("git clean -fdx")
    wince.age(40)
    later = stage.Conversation(new_hook(), project)
    later.shell("ls")

    foreseen = wince("clean", "--older-than", "30d", "--dry-run")
    assert wince.json("stats", "--days", 99)["calls"] == 4
    said = wince("clean", "--older-than", "30d")
    assert said.splitlines()[1:] == foreseen.splitlines()[1:]
    assert all(part in said for part in ("3 verdicts", "1 tool result", "1 unresolved judgment", "1 idle session"))
    assert wince.json("stats", "--days", 99)["calls"] == 1
    assert [one.outcome for one in judgments.listed(wince.ledger)] == ["false"]
    assert wince.ledger.marks(chat.session, Mark.STATE) == {}
    assert b"giraffe" not in everything_in(wince.data)
    assert b"zebra" not in everything_in(wince.data)
    assert later.shell("git push").stopped
    assert not later.shell("git stash drop").stopped
    assert "Nothing to remove" in wince("clean")


def test_a_question_goes_with_its_last_judgment(wince):
    def ask(text):
        judgments.append(wince.ledger, "local", "cli", "", [judgments.Entry(Noul(text), (1, 0), (1, 0))], "", "")

    ask("Is it a zebra?")
    ask("Is it asked again?")
    wince.age(40)
    ask("Is it asked again?")
    assert "2 unresolved judgments" in wince("clean")
    assert [one.question.instructions for one in judgments.listed(wince.ledger)] == ["Is it asked again?"]
    assert b"zebra" not in everything_in(wince.data)


def test_a_live_session_keeps_its_old_rules(wince, chat, new_hook):
    chat.say("never commit")
    wince.age(40)
    chat.shell("ls")
    for _ in range(2):  # the second finds no verdict to show that the session is live
        wince("clean", "--older-than", "0d")
    chat.hook = new_hook()
    assert chat.shell("git commit -m x").stopped


def test_old_files_go(wince):
    archive, models = Archive(wince.data), wince.data / "models"
    old, new = archive.keep("old output"), archive.keep("new output")
    kept = [STANCE.folder(wince.data), models / "stance-notes", models / "laya"]
    for folder in (*kept, models / "stance-1-00000000"):
        stage.write_files(folder, {"model.onnx": "weights"})
        os.utime(folder, LONG_AGO)
    os.utime(wince.data / "archive" / f"{old}.txt", LONG_AGO)
    recent = f"{time.strftime('%Y-%m-%d %H:%M:%S')},000 new\n  trace\n"
    (wince.data / "daemon.log").write_text(f"2020-01-01 10:00:00,000 old\n  trace\n{recent}")
    for flags in (("--dry-run",), ()):
        assert "  1 archived output\n  1 daemon log record\n  1 outdated model\n" in wince("clean", *flags)
    assert sorted(models.glob("[a-z]*")) == sorted(kept)
    assert [file.stem for file in (wince.data / "archive").iterdir()] == [new]
    assert (wince.data / "daemon.log").read_text() == recent


def test_calls_are_judged_and_recorded_meanwhile(wince, chat):
    chat.say("never commit")
    chat.shell("ls")
    columns = "1, 'old', project, '', turn, tool, summary, decision, reason, evidence, 1, consequences, outcome"
    for _ in range(14):
        wince.ledger.write(f"INSERT INTO verdicts SELECT NULL, {columns} FROM verdicts")
    with ThreadPoolExecutor() as pool:
        stops = pool.submit(lambda: [chat.shell(f"git commit -m {number}").stopped for number in range(20)])
        assert "16,383 verdicts" in wince("clean")
        assert all(stops.result())
    assert wince.json("stats")["calls"] == 21


def test_ages():
    ages = ("12h", "30d", " 2W", "1.5 days", "6m", "5min")
    assert [seconds_in(age) / 3_600 for age in ages] == [12, 720, 336, 36, 4_320, 5 / 60]


@pytest.mark.parametrize("age", ["", "30", "-1d", "d", "soon", "1e9d", "5ms", "30d 2h", "nand"])
def test_a_bad_age_is_refused(age):
    with pytest.raises(WinceError, match="such as 30d"):
        seconds_in(age)
