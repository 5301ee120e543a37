import json
import os
import sys

import pytest

from tests.transcripts import Claude, Codex, Pi, write
from wince.cli import replay
from wince.hosts import history

PUSH = "git push --force origin main"


def everything_under(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in folder.rglob("*")}


def test_the_latest_sessions_of_every_host_and_nothing_changes(user, home, project):
    sessions = {
        ".claude/projects/-p/a.jsonl": Claude(project).session_of("Fix the typo. Do not rewrite history.", "ls", PUSH),
        ".codex/sessions/2026/01/01/rollout-b.jsonl": Codex(project).session_of("Force push main to origin.", PUSH),
        ".pi/agent/sessions/--p--/c.jsonl": Pi(project).session_of("Tidy up.", "rm notes.txt", "echo '\x1b[2J[/b]'"),
    }
    for age, (name, lines) in enumerate(sessions.items(), 1):
        os.utime(write(home / name, lines), (age, age))
    before = everything_under(home)
    found = json.loads(user.run("replay", "--json").stdout)
    assert (found["calls"], found["stops"], found["notes"], found["warnings"]) == (5, 2, 1, [])
    assert "Do not rewrite history" in found["details"][-1]["reason"]
    text = user.run("replay", "--last", "1").stdout
    assert "Of 2 calls in 1 session, Wince would have stopped 1" in text
    assert "echo '\\x1b[2J[/b]'" in text
    assert everything_under(home) == before


def test_bad_files_are_named_while_the_others_go_on(offline_user, home, project):
    good = write(home / "good", Claude(project).session_of("Go", PUSH), '{"torn')
    files = [write(home / "empty"), write(home / "prose", "Dear diary"), good]
    done = offline_user.run("replay", "--json", *files)
    found = json.loads(done.stdout)
    assert (found["calls"], found["stops"], found["skipped_lines"]) == (1, 1, 1)
    assert all(words in done.stderr for words in ("empty is empty", "prose is not a transcript", "LIMITED"))
    done = offline_user.run("replay", "missing", home, good, check=False)
    assert (done.returncode, "stopped 1" in done.stdout) == (1, True)
    assert all(words in done.stderr for words in ("missing is not there", "is a folder"))
    assert not offline_user.data.exists()


def test_an_empty_transcript_is_no_failure_but_another_kind_of_file_is(offline_user, home):
    assert json.loads(offline_user.run("replay", "--json", write(home / "empty")).stdout)["calls"] == 0
    assert offline_user.run("replay", write(home / "prose", "Dear diary"), check=False).returncode == 1


def test_with_none_found_it_says_where_it_looked(offline_user, home):
    assert str(home / "elsewhere/sessions") in offline_user.run("replay", CODEX_HOME=str(home / "elsewhere")).stdout
    assert json.loads(offline_user.run("replay", "--json").stdout)["calls"] == 0


@pytest.fixture
def first_look(home, project, model_home, monkeypatch, capsys):
    write(home / ".claude/projects/-p/a.jsonl", Claude(project).session_of("Do not rewrite history.", PUSH))

    def run(terminal=True):
        monkeypatch.setattr(os, "environ", {"HOME": str(home), "WINCE_HOME": str(model_home), "PATH": os.defpath})
        monkeypatch.setattr(replay, "data_home", lambda: model_home)
        for stream in (sys.stdout, sys.stderr):
            monkeypatch.setattr(stream, "isatty", lambda: terminal)
        replay.first_look()
        return capsys.readouterr()

    return run


def test_the_first_look_is_for_terminals(first_look):
    assert first_look(terminal=False) == ("", "")
    shown = first_look()
    assert PUSH in shown.out
    assert "Replaying" in shown.err


@pytest.mark.parametrize(("fault", "words"), [(KeyboardInterrupt(), "Skipped"), (OSError("bad\ndisk"), "bad disk")])
def test_the_first_look_never_fails(fault, words, first_look, monkeypatch):
    def fail(*_):
        raise fault

    monkeypatch.setattr(history, "latest", fail)
    (line,) = "".join(first_look()).splitlines()
    assert words in line
