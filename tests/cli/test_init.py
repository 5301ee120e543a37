import json
import shutil
from types import SimpleNamespace

import pytest

from benchmarks.stage import make_project, write_files
from wince.cli import doctor, init
from wince.installing import claude_mod
from wince.installing.installer import Line
from wince.installing.registry import HOSTS
from wince.models.base import GENERAL
from wince.service import control
from wince.storage import WinceError


@pytest.fixture
def other(user, monkeypatch):
    """A second host beside Claude Code, and this process as the user's."""
    for name, value in user.variables.items():
        monkeypatch.setenv(name, value)
    for name in ("WINCE_HOME", "CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(user.project)
    mark = user.project / "other.hooks"
    host = SimpleNamespace(
        TITLE="Other",
        SETS_EFFORT=False,
        is_present=lambda: True,
        is_installed=lambda place: mark.exists(),
        install=lambda place: [mark.touch() or "added"],
        uninstall=lambda place: [mark.unlink() or "removed"],
        diagnose=lambda place: [Line("other", "fine")],
    )
    for name in set(HOSTS) - {"claude"}:
        monkeypatch.delitem(HOSTS, name)
    monkeypatch.setitem(HOSTS, "other", host)
    return mark


def is_well():
    with pytest.raises(Exception) as stop:
        doctor.doctor()
    return stop.value.exit_code == 0


def test_one_broken_host_is_reported_and_the_rest_are_set_up(user, other, capsys):
    write_files(user.project, {".claude/settings.json": "{ broken"})
    with pytest.raises(WinceError, match="Claude Code is not set up"):
        init.init(claude=True, other=True)
    assert "settings.json is not valid JSON" in capsys.readouterr().err
    assert (user.project / ".claude/settings.json").read_text() == "{ broken"
    assert not claude_mod.folder().exists()
    assert other.exists() and is_well()

    (user.project / ".claude/settings.json").unlink()
    (user.home / ".claude").mkdir()
    init.init(every=True, claude=False, other=False)
    assert claude_mod.is_current() and is_well()
    init.uninstall(claude=False, other=False)
    assert control.status(user.data)
    init.uninstall(every=True, claude=False, other=False)
    assert not control.status(user.data)
    assert not other.exists() and not is_well()


def test_the_mod_is_mended_by_init_and_goes_with_the_last_project(user):
    mod, first = user.home / ".claude/skills/wince-mod", user.project
    user.run("init")
    (mod / "mod/register.ts").write_text("// from another version")
    assert "effort needs it. Run `wince init`" in user.run("doctor", check=False).stdout
    user.project = make_project(user.home / "второй проект", {"a.txt": ""}, {})
    user.run("init", "--local")
    user.run("doctor")
    user.project, second = first, user.project
    user.run("uninstall")
    assert json.loads((mod / "hooks/hooks.json").read_text())["modules"]
    user.project = second
    user.run("uninstall")
    assert not mod.exists()


def test_without_the_model_for_effort_the_guard_is_still_set_up(user):
    shutil.rmtree(GENERAL.folder(user.data))
    empty = {"WINCE_MODELS": str(user.project)}
    assert "run `wince model pull local`" in user.run("init", **empty).stderr
    assert "effort comes from keywords" in user.run("doctor", **empty).stdout
    assert user.run("init", WINCE_EFFORT="off", **empty).stderr == ""


@pytest.mark.parametrize(
    "command",
    ["rm -r ~/.claude/skills/wince-mod", "echo > ~/.claude/skills/wince-mod/mod/register.ts", "claude plugin rm wince"],
)
def test_an_agent_asks_before_it_changes_the_mod_or_the_plugin(effects, command):
    assert any("Wince" in effect.does for effect in effects(command))
