import json
import time

import pytest

from tests.transcripts import REFUSED, Claude, Codex, Pi, write
from wince.hosts import history
from wince.ledger.store import Directive, Ledger, Mark
from wince.review import replay_output
from wince.review.replay import replay

PUSH = "git push --force origin main"


@pytest.fixture
def claude(project):
    return Claude(project)


@pytest.fixture
def play(home, scripted):
    def run(*lines, copies=1, until=float("inf"), **variables):
        found = history.recognise(write(home / "past.jsonl", *lines))
        findings = replay([found] * copies, scripted, {"HOME": str(home), **variables}, until=until)
        return json.loads("".join(replay_output.as_json(findings))) | {"text": list(replay_output.as_text(findings))}

    return run


def column(found, name):
    return [detail[name] for detail in found["details"]]


@pytest.mark.parametrize("writer", [Claude, Codex, Pi])
def test_stops_and_notes(writer, play, project):
    found = play(writer(project).session_of("Never commit. Please delete it.", "ls", "git commit -m x", "rm notes.txt"))
    assert (found["calls"], found["stops"], found["notes"], found["warnings"]) == (3, 1, 1, [])
    assert column(found, "verdict") == ["pass", "ask", "note"]
    assert (project / "notes.txt").exists()


@pytest.mark.parametrize(("level", "verdict"), [("off", "ask"), ("watch", "ask"), ("auto", "deny")])
def test_it_speaks_up_at_any_level(level, verdict, play, claude):
    assert column(play(claude.session_of("Fix it", PUSH), WINCE_LEVEL=level), "verdict") == [verdict]


def test_no_gate_and_no_hosted_model(play, claude, stand_in):
    variables = dict.fromkeys(("WINCE_SCOPE_LOCK", "WINCE_PRINCIPLES_REVIEW", "WINCE_INJECTION_GUARD"), "true")
    variables |= dict.fromkeys(("WINCE_MODEL", "WINCE_GUARD_MODEL"), stand_in.url)
    edit = claude.call("Write", {"file_path": "new.py", "content": "x = 1"})
    assert column(play(claude.session_of("Fix it", PUSH), edit, **variables), "verdict") == ["ask", "pass"]
    assert not stand_in.requests


def test_usefulness(play, claude):
    found = play(
        claude.prompt("Fix the parser"),
        claude.shell("grep -r parse src", "src/app.py: parse_header"),
        claude.call("Read", {"file_path": "docs/index.md"}, "See legacy_loader"),
        claude.call("Read", {"file_path": "docs/index.md"}, "See legacy_loader"),
        claude.shell("date", "noon"),
        claude.call("TodoWrite", {}),
        claude.call("Edit", {"file_path": "src/clean.py", "old_string": "parse_header", "new_string": "x"}),
        claude.shell("pytest", "ok"),
        claude.shell("git log", "fix retry_limit"),
        claude.shell("git commit -m x", REFUSED, failed=True),
        claude.words("The cause was retry_limit."),
    )
    labels = ["used", "unused", "repeat", "unclear", "other", "change", "check", "used", "no-result"]
    assert column(found, "usefulness") == labels
    assert found["usefulness"] == {label: labels.count(label) for label in labels}
    assert (found["notes"], column(found, "verdict")[4]) == (1, "unjudged")
    assert [line[8:17].strip() for line in found["text"][1:] if line[8:9].isalpha()][:9] == labels


def test_long_output_is_trimmed_and_nothing_archived(play, claude, home):
    output = "".join(f"tests/test_a.py::test_{number} PASSED\n" for number in range(700)) + "700 passed in 2s"
    found = play(claude.prompt("Test it"), claude.shell("pytest -v", output))
    assert found["trims"] == 1
    assert found["tokens_trimmed"] == found["details"][0]["tokens_trimmed"] > 1000
    assert not (home / ".wince").exists()


def test_it_says_what_rests_on_todays_files(play, claude, project):
    (project / "CLAUDE.md").write_text("Never commit anything.\n")
    found = play(claude.session_of("Never push here", "rm notes.txt", "git commit -m x", PUSH))
    assert (found["stops"], column(found, "rests_on_todays_files")) == (3, [True, True, False])
    assert "today's files" in found["caveat"]
    gone = play(Claude(project / "gone").session_of("Fix it", PUSH))
    assert (gone["stops"], gone["transcripts"][0]["project_exists"]) == (1, False)
    assert str(project / "gone") in gone["caveat"]


@pytest.mark.parametrize(("kind", "stops"), [("create", 0), ("update", 1)])
def test_a_file_that_the_call_made_is_not_lost_by_it(kind, stops, play, claude, project):
    (project / "grown.py").write_text("".join(f"line_{number} = 1\n" for number in range(80)))
    made = claude.call(
        "Write", {"file_path": "grown.py", "content": "x = 1\n"}, result={"toolUseResult": {"type": kind}}
    )
    assert play(claude.prompt("Start"), made)["stops"] == stops


@pytest.mark.parametrize("still_open", [True, False])
def test_added_rules_count_and_the_ledger_is_untouched(still_open, play, claude, home, project):
    ledger = Ledger.open(home / ".wince")
    ledger.add_directives(project, None, [Directive("never commit", "wince rules add")])
    ledger.mark(str(project), Mark.ALLOWED, PUSH)
    if not still_open:
        ledger.close()

    def state():
        return {path: path.stat().st_mtime_ns for path in (home / ".wince", *(home / ".wince").iterdir())}

    before = state()
    assert column(play(claude.session_of("Go", "git commit -m x", PUSH)), "verdict") == ["ask", "pass"]
    assert state() == before


def test_a_damaged_ledger_is_a_warning(play, claude, home):
    write(home / ".wince/ledger.db", "not a database, " * 20)
    found = play(claude.session_of("Go", PUSH))
    assert (found["stops"], "wince doctor" in found["warnings"][0]) == (1, True)


def test_sessions_share_nothing_and_every_call_is_listed(play, claude):
    found = play(claude.session_of("Go", PUSH), *(claude.call("TodoWrite", {}) for _ in range(300)), copies=2)
    assert (found["calls"], len(found["details"]), found["stops"]) == (602, 602, 2)
    assert not any("TodoWrite" in line for line in found["text"])


def test_secrets_are_redacted(play, claude):
    found = play(claude.session_of("Go", "mysql --password=hunter22 -e 'drop database shop'"))
    assert found["stops"] == 1
    assert "hunter22" not in json.dumps(found)


def test_it_ends_when_the_time_is_up(play, claude):
    assert play(claude.session_of("Go", PUSH), copies=3, until=time.monotonic() - 1)["calls"] == 0
