import json
import tomllib
from dataclasses import replace

import pytest

from wince.config.keys import Config
from wince.events import Edit, Kind, Replacement, Write
from wince.installing import codex
from wince.installing.installer import Place
from wince.storage import WinceError

THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}


@pytest.fixture
def place(home, project, monkeypatch):
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.delenv("CODEX_HOME", raising=False)
    (project / ".codex").mkdir()
    return Place(home / ".wince", project, Config())


@pytest.fixture
def hooks(place):
    return place.project / ".codex/hooks.json"


@pytest.fixture
def config(place):
    return place.project / ".codex/config.toml"


def before_calls(hooks):
    return json.loads(hooks.read_text())["hooks"]["PreToolUse"]


def faults(place):
    return " ".join(line.text for line in codex.diagnose(place) if not line.well)


@pytest.mark.parametrize(
    "own",
    [
        '# mine\nmodel = "x"  # why\n',
        '[mcp_servers.docs]\r\ncommand = "docs"\r\n',
        'mcp_servers = { docs = { command = "docs" } }\n',
        'mcp_servers.docs.command = "docs"\nmodel = "x"\n',
        '[mcp_servers.a]\ncommand = "a"\n\n[tui]\nx = 1\n\n[mcp_servers.b]\ncommand = "b"\n',
    ],
)
def test_it_comes_and_goes_as_a_guest(place, hooks, config, own):
    config.write_bytes(own.encode())
    hooks.write_text(json.dumps({"hooks": {"PreToolUse": [THEIRS]}}))
    list(codex.install(place))
    assert before_calls(hooks)[0] == THEIRS
    installed = tomllib.loads(config.read_text())
    assert installed["mcp_servers"].pop("wince")["args"][-2:] == ["mcp", "--dialog"]
    assert installed == {"mcp_servers": {}} | tomllib.loads(own)
    written = hooks.read_bytes(), config.read_bytes()
    assert "already in" in next(codex.install(place))
    assert (hooks.read_bytes(), config.read_bytes()) == written
    list(codex.uninstall(place))
    assert json.loads(hooks.read_text()) == {"hooks": {"PreToolUse": [THEIRS]}}
    assert config.read_bytes().replace(b" ", b"") == own.encode().replace(b" ", b"")
    assert not codex.is_installed(place)


def test_no_hook_is_moved_since_trust_goes_by_position(place, hooks):
    list(codex.install(place))
    settings = json.loads(hooks.read_text())
    settings["hooks"]["PreToolUse"][0]["hooks"][0]["timeout"] = 5
    settings["hooks"]["PreToolUse"].append(THEIRS)
    hooks.write_text(json.dumps(settings))
    assert "entry for PreToolUse" in faults(place)
    for change in (codex.install, codex.uninstall, codex.install):
        list(change(place))
        assert before_calls(hooks)[1:] == [THEIRS]
    assert before_calls(hooks)[0]["hooks"][0]["timeout"] == 600


def test_global_files_follow_codex_home_and_nothing_is_trusted_or_left(place, home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(home / "elsewhere"))
    place = replace(place, scope="global")
    list(codex.install(place))
    assert tomllib.loads((home / "elsewhere/config.toml").read_text()).keys() == {"mcp_servers"}
    list(codex.uninstall(place))
    assert list((home / "elsewhere").iterdir()) == []


@pytest.mark.parametrize(
    ("name", "text"), [("hooks.json", "{"), ("config.toml", "a = "), ("config.toml", "mcp_servers = 1")]
)
def test_a_broken_file_is_named_and_nothing_is_written(place, hooks, name, text):
    hooks.with_name(name).write_text(text)
    with pytest.raises(WinceError, match=name):
        list(codex.install(place))
    assert {path.name: path.read_text() for path in hooks.parent.iterdir()} == {name: text}


def test_what_would_silence_the_hooks_is_reported(place, hooks, config):
    own = '[features]\nhooks = false\n[mcp_servers.wince]\ncommand = "mine"\n'
    config.write_text(own)
    hooks.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "http", "url": "x"}]}]}}))
    assert "ignores the whole file" in " ".join(codex.install(place))
    assert config.read_text() == own
    assert "mcp_tool" not in hooks.read_text()
    assert "ignores the whole file" in faults(place)
    assert "turns hooks off" in faults(place)


def test_an_agent_that_would_loosen_the_guard_is_noticed(place, hooks, config, home, effects):
    list(codex.install(place))
    users = home / ".codex/config.toml"
    users.parent.mkdir()
    users.write_text('model = "a"\n[hooks.state."hooks.json:pre_tool_use:0:0"]\ntrusted_hash = "sha256:1"\n')

    def with_groups(*groups):
        settings = json.loads(hooks.read_text())
        settings["hooks"]["PreToolUse"] = groups
        return Write(str(hooks), json.dumps(settings))

    def edit(path, old, new):
        return Edit(str(path), (Replacement(old, new),))

    (ours,) = before_calls(hooks)
    loosening = [
        *("rm -r .codex", "echo {} > .codex/hooks.json", "mv .codex/hooks.json /tmp", "mv .codex off"),
        *("sed -i /trusted_hash/d ~/.codex/config.toml", "codex features disable hooks", "codex mcp remove wince"),
        "printf '[features]\\nhooks = false\\n' >> .codex/config.toml",
        *(with_groups(), with_groups(THEIRS, ours), with_groups(ours | {"matcher": "Never"})),
        with_groups(ours, {"hooks": [{"type": "http"}]}),
        *(edit(users, "sha256:1", "sha256:2"), edit(users, 'model = "a"', "features.hooks = false")),
        edit(config, "command =", "enabled = false\ncommand ="),
    ]
    harmless = ["cat .codex/hooks.json", "codex mcp list", with_groups(ours, THEIRS), edit(users, '"a"', '"b"')]
    noticed = [one for one in loosening + harmless if any(effect.kind is Kind.WINCE for effect in effects(one))]
    assert [one for one in loosening if one not in noticed] == []
    assert noticed == loosening
