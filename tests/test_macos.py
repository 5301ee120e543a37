"""Where macOS differs. These run anywhere: each difference is put in by hand."""

import os
import posix
import time

import pytest

from wince.effects.effect import Kind, Risk
from wince.service import control, relay


@pytest.fixture
def case_is_ignored(monkeypatch, home):
    known = {str(path).casefold() for path in home.rglob("*")}
    lexists = os.path.lexists
    monkeypatch.setattr(os.path, "lexists", lambda path: str(path).casefold() in known or lexists(path))


@pytest.mark.usefixtures("project", "case_is_ignored")
@pytest.mark.parametrize(
    ("command", "loss"),
    [
        ("rm SRC/App.py", "uncommitted changes in src/app.py"),
        ("rm .ENV", ".env (ignored by git)"),
        ("rm -rf .GIT", "git's own data"),
        ("rm -rf ../PROJECT", "the whole project"),
    ],
)
def test_a_path_in_another_case_is_the_same_path(effects, command, loss):
    [effect] = effects(command)
    assert effect.risk is Risk.SEVERE and loss in effect.loss


@pytest.mark.parametrize("flag", ["-i", "-i ''", "-i .bak", "-i.bak"])
def test_each_way_to_edit_in_place(effects, flag):
    found = effects(f"sed {flag} 's/clean/tidy/' src/clean.py")
    assert [(effect.kind, effect.targets) for effect in found] == [(Kind.EDIT, ("src/clean.py",))]


def test_the_daemon_starts_where_spawning_cannot_begin_a_session(home, monkeypatch):
    def spawn(*arguments, spawn=posix.posix_spawn, **options):
        if options.get("setsid"):
            raise NotImplementedError
        return spawn(*arguments, **options)

    monkeypatch.setattr(posix, "posix_spawn", spawn)
    monkeypatch.chdir(home)
    [connection] = relay._send(str(home / ".wince"), b"status", time.monotonic() + 30)
    os.close(connection)
    daemon = control.status(home / ".wince", 30).pid
    assert os.getpgid(daemon) == daemon
