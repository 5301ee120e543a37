import json

import pytest

from wince.config.keys import Config
from wince.effects.effect import Kind
from wince.events import Edit, Replacement, Write
from wince.installing import pi
from wince.installing.installer import Place
from wince.service import control, launcher
from wince.storage import WinceError

SETTINGS = ".pi/settings.json"


@pytest.fixture
def place(home, project, monkeypatch, person):
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("WINCE_DEADLINE", "8")
    launcher.install(home / ".wince")
    yield lambda scope="project", at=project: Place(home / ".wince", at, Config(effort=False), scope)
    control.stop(home / ".wince")


def faults(place):
    return {line.topic: line.text for line in pi.diagnose(place) if not line.well}


@pytest.mark.parametrize("scope", ["project", "global"])
def test_it_is_a_guest_in_the_settings(place, home, project, scope):
    path = project / SETTINGS if scope == "project" else home / ".pi/agent/settings.json"
    path.parent.mkdir(parents=True)
    theirs = {"theme": "dünn", "packages": ["npm:themes", {"source": "./tools", "skills": []}]}
    older = {"packages": [*theirs["packages"], "/gone/site-packages/wince/packages/pi"]}
    path.write_text(json.dumps(theirs | older, indent="\t"), "utf-8-sig")
    assert "added" in "".join(pi.install(place(scope)))
    assert "already" in "".join(pi.install(place(scope)))
    assert json.loads(path.read_bytes())["packages"] == [*theirs["packages"], "~/.wince/pi"]
    list(pi.uninstall(place(scope)))
    assert path.read_text("utf-8") == json.dumps(theirs, indent="\t", ensure_ascii=False) + "\n"
    assert not pi.is_installed(place())


def test_the_starter_stays_until_the_last_project_goes(place, home, project):
    (other := home / "other").mkdir()
    list(pi.install(place()))
    list(pi.install(place("local", other)))
    assert pi.is_installed(place(at=other)) and not (other / ".pi").exists()
    list(pi.uninstall(place()))
    assert not (project / ".pi").exists() and list(home.glob(".pi/agent/extensions/*"))
    list(pi.uninstall(place(at=other)))
    assert not list(home.glob(".pi/agent/extensions/*")) and not pi.is_installed(place(at=other))


@pytest.mark.parametrize("text", ['{"packages": [', "[]", '{"packages": "one"}'])
def test_broken_settings_are_named_and_left(place, home, project, text):
    (project / ".pi").mkdir()
    (project / SETTINGS).write_text(text)
    with pytest.raises(WinceError, match=r"settings\.json.*left as it is"):
        list(pi.install(place()))
    assert (project / SETTINGS).read_text() == text and not (home / ".pi").exists()


def test_doctor_finds_each_way_in_which_pi_would_go_unguarded(place, home, project):
    list(pi.install(place()))
    assert faults(place()) == {}
    next(home.glob(".pi/agent/extensions/*")).unlink()
    (home / ".wince/pi/index.ts").write_text("// an older loader")
    (home / ".wince/hook").write_text("")
    assert set(faults(place())) == {"trust", "package", "hook"}
    (project / SETTINGS).write_text('{"packages": [{"source": "~/.wince/pi", "extensions": []}]}')
    assert "switched off" in faults(place())["package"]


def test_an_agent_that_takes_wince_out_of_pi_is_changing_its_guard(place, project, effects):
    (project / ".pi").mkdir()
    (project / SETTINGS).write_text('{"theme": "dark"}')
    for scope in ("project", "global"):
        list(pi.install(place(scope)))
    for action in (
        Write(SETTINGS, "{}"),
        Edit("~/.pi/agent/settings.json", (Replacement('"~/.wince/pi"', ""),)),
        "rm -r .pi",
        "rm -r ~/.pi/agent/extensions",
        "mv ~/.pi/agent/extensions/wince-projects.js .",
        "sed -i /wince/d .pi/settings.json",
        "pi remove -l ~/.wince/pi",
        "pi -ne -p 'push it'",
    ):
        assert Kind.WINCE in {effect.kind for effect in effects(action)}, action
    for action in (Edit(SETTINGS, (Replacement("dark", "light"),)), "pi -p 'review this'", "pi list"):
        assert Kind.WINCE not in {effect.kind for effect in effects(action)}, action
