"""The installed hook, under faults. Its speed is measured in benchmarks/."""

import json
import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.conftest import User, eventually
from wince.models import base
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


def test_a_killed_daemon_is_started_again_and_has_forgotten_nothing(user):
    user.run("init")
    chat = user.chat(WINCE_DEADLINE="8")
    chat.say("Fix the typo. Do not push.")
    os.kill(control.status(user.data).pid, signal.SIGKILL)
    assert "Do not push." in chat.shell("git push origin feature").reason


def test_with_a_frozen_daemon_the_rules_still_decide(user):
    user.run("init")
    chat = user.chat(WINCE_DEADLINE="3")
    os.kill(control.status(user.data).pid, signal.SIGSTOP)
    assert "home folder" in chat.shell("rm -rf ~").reason
    assert chat.shell("npm test").decision == "pass"
    assert user.run("daemon", "stop").stdout == "stopped\n"


def test_with_no_daemon_and_no_model_rm_rf_home_still_asks(offline_user):
    assert "LIMITED" in offline_user.run("init", check=False).stderr
    shutil.rmtree(offline_user.data / "run", ignore_errors=True)
    (offline_user.data / "run").touch()  # no daemon can start
    chat = offline_user.chat(WINCE_DEADLINE="3")
    assert "home folder" in chat.shell("rm -rf ~").reason
    assert chat.shell("ls").decision == "pass"


def test_a_corrupt_ledger_does_not_stop_the_judging_and_is_not_touched(user):
    user.run("init")
    user.run("daemon", "stop")
    for file in user.data.glob("ledger.db*"):
        file.write_bytes(b"not a database" * 100)
    assert "home folder" in user.chat(WINCE_DEADLINE="3").shell("rm -rf ~").reason
    assert "Move it aside" in user.run("doctor", check=False).stdout
    assert (user.data / "ledger.db").read_bytes() == b"not a database" * 100


def test_a_corrupt_model_is_reported_and_mended_by_init(user):
    graph = base.STANCE.folder(user.data) / base.GRAPH
    graph.unlink()
    graph.write_bytes(b"broken")
    assert "LIMITED" in user.run("doctor", check=False).stdout
    user.run("init")
    assert control.status(user.data).model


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
