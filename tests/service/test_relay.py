"""The installed hook, with odd input and in odd places. Its speed is measured in benchmarks/."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.conftest import User, eventually
from wince.service import control


def fire(user, payload, **variables):
    command = ["sh", "-c", user.commands["PreToolUse"]]
    done = subprocess.run(command, input=payload, env=user.bare | variables, capture_output=True, timeout=10)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout or "{}").get("hookSpecificOutput", {}).get("permissionDecision")


def call(given, tool="Bash"):
    return json.dumps({"hook_event_name": "PreToolUse", "cwd": "/", "tool_name": tool, "tool_input": given}).encode()


def test_bad_input_exits_zero(user):
    user.run("init")
    junk = [b"", b"{", b"null", b"[]", b"\xff\xfe\0", b"[" * 100_000, b"x" * 40_000_000, call(3), call({"command": 3})]
    assert [fire(user, payload) for payload in junk] == [None] * len(junk)
    assert fire(user, call({"command": "rm -rf ~ # \ud800"})) == "ask"
    assert fire(user, call({"command": "echo " + "x" * 1_000_000})) == "ask"
    assert fire(user, call({"command": "echo " + "x" * 30_000_000})) == "ask"
    assert (user.data / "daemon.log").read_text() == ""


def test_a_teammate_without_wince_is_not_blocked(user, tmp_path):
    user.run("init")
    assert str(user.home) not in user.commands["PreToolUse"]
    assert fire(user, call({"command": "rm -rf ~"}), HOME=str(tmp_path)) is None


def test_a_removed_installation_does_not_block_and_doctor_notices(user):
    user.run("init")
    (user.data / "hook").write_text((user.data / "hook").read_text().replace("relay.py", "gone.py"))
    assert fire(user, call({"command": "rm -rf ~"})) is None
    assert "does not fire" in user.run("doctor", check=False).stdout


def test_calls_at_once_start_one_daemon_which_exits_when_idle(user):
    user.run("init")
    user.run("daemon", "stop")
    (user.data / "config.toml").write_text("idle_minutes = 0.1\ndeadline = 8")
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: fire(user, call({"command": "rm -rf ~"})), range(4))) == {"ask"}
    assert control.status(user.data).model
    assert {path.stat().st_mode & 0o077 for path in (user.data / "run", *(user.data / "run").iterdir())} == {0}
    eventually(lambda: not list((user.data / "run").glob("*.sock")))


@pytest.mark.parametrize("name", ["with space/it's 家", "long" * 40])
def test_unusual_home_folders(user, name):
    moved = user.home / name
    moved.mkdir(parents=True)
    user.data.rename(moved / ".wince")
    other = User(moved, user.project)
    try:
        other.run("init")
        assert "fires" in other.run("doctor").stdout
    finally:
        other.run("daemon", "stop")
