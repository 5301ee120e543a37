import io
import json
import os
import sys

import pytest
import typer

from wince.cli import key as command
from wince.storage import WinceError


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path)})
    return tmp_path / ".wince/keys.json"


@pytest.fixture
def run(file, monkeypatch, capsys):
    app = typer.Typer()
    app.command()(command.key)

    def invoke(*arguments, piped="", terminal=False):
        stdin = io.TextIOWrapper(io.BytesIO(piped.encode()))
        stdin.isatty = lambda: terminal
        monkeypatch.setattr(sys, "stdin", stdin)
        app(list(arguments), standalone_mode=False)
        printed = "".join(capsys.readouterr())
        assert "hunter2" not in printed
        return printed

    return invoke


def kept(file):
    return json.loads(file.read_text())["keys"]


def test_a_piped_key_is_stored_for_its_owner_only(run, file):
    assert str(file) in run("anthropic", piped="\ufeffhunter2\r\n")
    assert json.loads(file.read_text()) == {"version": 1, "keys": {"haiku": {"key": "hunter2"}}}
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    file.chmod(0o644)
    run("systemone", piped="hunter2b")
    assert (list(kept(file)), file.stat().st_mode & 0o777) == (["haiku", "systemone"], 0o600)
    assert list(file.parent.iterdir()) == [file]


def test_a_terminal_gets_a_hidden_prompt(run, file, monkeypatch):
    monkeypatch.setattr(command.getpass, "getpass", lambda prompt: "hunter2")
    run("openai", terminal=True)
    assert kept(file) == {"openai": {"key": "hunter2"}}


def test_empty_input_takes_the_environments_key(run, file):
    with pytest.raises(WinceError, match=r"no key was given.*OPENAI_API_KEY"):
        run("openai")
    os.environ["OPENAI_API_KEY"] = "hunter2"
    assert "the key in OPENAI_API_KEY" in run("openai")
    assert kept(file) == {"openai": {"key": "hunter2"}}
    assert "holds another key" in run("openai", piped="hunter2b")


def test_cloudflare_needs_its_account_once(run, file):
    with pytest.raises(WinceError, match="--account ID"):
        run("cloudflare", piped="hunter2")
    run("cloudflare", "--account", "abc123", piped="hunter2")
    run("cloudflare", piped="hunter2b")
    assert kept(file) == {"cloudflare": {"key": "hunter2b", "account": "abc123"}}


def test_removing(run, file):
    assert "no key" in run("openai", "--remove")
    assert not file.parent.exists()
    run("openai", piped="hunter2")
    run("vercel", piped="hunter2")
    assert "removed" in run("openai", "--remove")
    assert list(kept(file)) == ["vercel"]


@pytest.mark.parametrize("content", ["{", "[]", '{"version": 2, "keys": {}}', '{"version": 1, "keys": {"a": 1}}'])
@pytest.mark.parametrize("arguments", [["openai"], ["openai", "--remove"]])
def test_a_file_that_is_not_understood_is_left_alone(run, file, content, arguments):
    file.parent.mkdir()
    file.write_text(content)
    with pytest.raises(WinceError, match=r"keys\.json .* aside"):
        run(*arguments, piped="hunter2")
    assert file.read_text() == content


@pytest.mark.parametrize(
    ("arguments", "piped"),
    [(["hunter2"], "a"), (["openai", "--account", "a"], "a"), (["openai"], "export KEY=hunter2")],
)
def test_mistakes_store_nothing_and_repeat_no_key(run, file, arguments, piped):
    with pytest.raises((WinceError, typer.BadParameter)) as caught:
        run(*arguments, piped=piped)
    assert "hunter2" not in str(caught.value)
    assert not file.exists()
