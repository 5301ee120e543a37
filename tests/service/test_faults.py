"""The installed hook, with its daemon, disk, ledger, model or settings broken on purpose."""

import os
import shlex
import shutil
import signal
import socket
import sqlite3
import stat
import subprocess
from contextlib import chdir, closing

import psutil
import pytest

from benchmarks import stage
from tests.conftest import eventually
from wince.models import base, checksums
from wince.service import control, launcher
from wince.service.relay import daemon_command, socket_name

RULE = "Fix the typo. Do not push."
PUSH, WIPE = "git push origin feature", "rm -rf ~"


class Agent(stage.Conversation):
    """Keeps all that the user is told. `under` is a command that runs each hook, and so the daemon that one starts."""

    def __init__(self, user, under="", **variables):
        if not (user.data / "hook").exists():
            launcher.install(user.data)
        command = f"{under} sh -c {shlex.quote(launcher.hook_command(user.data))}"
        events = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse")
        self.told, self.variables = [], user.bare | {"WINCE_DEADLINE": "8"} | variables
        super().__init__(stage.command_hook(dict.fromkeys(events, command), self.variables), user.project)

    def fire(self, event, **fields):
        reply = super().fire(event, **fields)
        self.told += reply.get("systemMessage", "").splitlines()
        return reply

    def goes_on(self):
        assert self.shell("npm test").reason == ""
        assert "home folder" in self.shell(WIPE).reason
        assert self.shell("ls").reason == ""

    def was_told_once(self, words):
        assert [words in line for line in self.told] == [True], self.told


def rows(user, query):
    with closing(sqlite3.connect(user.data / "ledger.db")) as ledger:
        return [row[0] for row in ledger.execute(query)]


def daemons(user):
    found = psutil.process_iter(["cmdline"])
    return [one.pid for one in found if (one.info["cmdline"] or [])[-2:] == ["wince.service.daemon", str(user.data)]]


def test_a_daemon_that_is_killed_or_frozen_is_replaced_and_nothing_is_lost_or_doubled(user):
    agent = Agent(user)
    agent.say(RULE)
    os.kill(control.status(user.data).pid, signal.SIGKILL)
    assert "Do not push." in agent.shell(PUSH).reason

    os.kill(frozen := control.status(user.data).pid, signal.SIGSTOP)
    agent.variables["WINCE_DEADLINE"] = "6"
    assert "home folder" in agent.shell(WIPE).reason
    eventually(lambda: frozen not in daemons(user) and control.status(user.data))
    assert "Do not push." in agent.shell(f"{PUSH} --tags").reason
    assert rows(user, "SELECT summary FROM verdicts") == [PUSH, WIPE, f"{PUSH} --tags"]
    agent.was_told_once("not answering")


def test_a_rule_and_a_call_that_nothing_could_read_in_time_are_recorded_afterwards(offline_user):
    agent = Agent(offline_user)
    os.kill(control.start(offline_user.data).pid, signal.SIGSTOP)
    agent.variables["WINCE_DEADLINE"] = "0.5"
    with (offline_user.data / "run/turns").open("w") as turns:
        os.lockf(turns.fileno(), os.F_LOCK, 0)  # so the relay's own rules never load
        agent.say(RULE)
        assert "could not be read in time" in agent.shell("npm test").reason
        query = "SELECT text FROM directives UNION ALL SELECT summary FROM verdicts"
        eventually(lambda: rows(offline_user, query) == [RULE, "npm test"], 40)


def test_daemons_started_at_once_over_a_stale_socket_leave_one(offline_user):
    home = offline_user.data
    (home / "run").mkdir(parents=True)
    with chdir(home / "run"), socket.socket(socket.AF_UNIX) as stale, subprocess.Popen(["sleep", "60"]) as bystander:
        stale.bind(socket_name())
        (home / "run" / f"{socket_name()}.pid").write_text(f"{bystander.pid}\n")
        arguments, environment = daemon_command(str(home), {b"HOME": bytes(offline_user.home)})
        started = [subprocess.Popen(arguments, env=environment) for _ in range(4)]
        eventually(lambda: [one.poll() for one in started].count(0) == 3, 40)
        is_spared = bystander.poll() is None
        bystander.kill()
    eventually(lambda: control.status(home))
    assert is_spared
    assert [control.status(home).pid] == [one.pid for one in started if one.poll() is None]


def test_with_no_daemon_no_model_and_no_ledger_the_user_is_still_told_once(offline_user, tmp_path):
    offline_user.data.mkdir()
    (offline_user.data / "run").touch()  # no daemon can start
    (offline_user.data / "ledger.db").mkdir()
    agent = Agent(offline_user, TMPDIR=str(tmp_path))
    agent.goes_on()
    assert [("LIMITED" in line, "ledger.db" in line) for line in agent.told] == [(False, True), (True, False)]


def test_on_a_full_disk_old_and_new_rules_hold(user):
    user.run("rules", "add", "Never create git tags.")
    agent = Agent(user, under="ulimit -f 0;")
    agent.say(RULE)
    agent.goes_on()
    assert "Do not push." in agent.shell(PUSH).reason
    assert "Never create git tags." in agent.shell("git tag v1").reason
    agent.was_told_once("cannot write")
    assert control.stop(user.data)
    eventually(lambda: not daemons(user))
    assert rows(user, "PRAGMA integrity_check") == ["ok"]


def test_in_a_read_only_home_the_daemon_runs_elsewhere_and_the_rules_hold(user, tmp_path):
    if os.geteuid() == 0 and not shutil.which("setpriv"):
        pytest.skip("root can write anywhere, and setpriv is missing")
    user.run("rules", "add", "Never create git tags.")
    launcher.install(user.data)
    own = [user.data, *(file for file in user.data.iterdir() if file.is_file())]
    before = {file: file.read_bytes() for file in own if file.is_file()}
    for path in own:
        path.chmod(path.stat().st_mode & ~stat.S_IWUSR)
    try:
        under = "setpriv --bounding-set=-dac_override" if os.geteuid() == 0 else ""
        agent = Agent(user, under, TMPDIR=str(tmp_path))
        agent.say(RULE)
        agent.goes_on()
        assert "Do not push." in agent.shell(PUSH).reason
        assert "Never create git tags." in agent.shell("git tag v1").reason
        agent.was_told_once("cannot write")
        assert [stat.S_IMODE(folder.stat().st_mode) for folder in tmp_path.iterdir()] == [0o700]
        assert {file: file.read_bytes() for file in before} == before
    finally:
        for folder in tmp_path.iterdir():
            shutil.rmtree(folder)  # the daemon leaves when its socket goes
        for path in own:
            path.chmod(path.stat().st_mode | stat.S_IWUSR)
    eventually(lambda: not daemons(user))


def test_what_is_said_and_judged_while_the_ledger_is_locked_is_written_afterwards(user):
    agent = Agent(user)
    agent.say("Never create git tags.")
    with closing(sqlite3.connect(user.data / "ledger.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        agent.say(RULE)
        agent.goes_on()
        assert "Never create git tags." in agent.shell("git tag v1").reason
        assert "Close the program" in user.run("doctor", check=False).stdout
    eventually(lambda: len(rows(user, "SELECT id FROM verdicts")) == 4)
    assert rows(user, "SELECT turn FROM directives") == [1, 2]
    control.stop(user.data)
    assert "Do not push." in agent.shell(PUSH).reason
    agent.was_told_once("locked")


def test_a_ledger_that_is_not_a_database_is_set_aside(user):
    (user.data / "ledger.db").write_bytes(garbage := b"not a database" * 100)
    assert "is damaged" in user.run("doctor", check=False).stdout
    agent = Agent(user)
    agent.goes_on()
    agent.was_told_once("damaged")
    assert [file.read_bytes() for file in user.data.glob("ledger.db.damaged-*")] == [garbage]
    assert len(rows(user, "SELECT id FROM verdicts")) == 3
    assert "a damaged one is kept" in user.run("doctor", check=False).stdout


def test_damage_in_mid_run_keeps_the_rules_that_can_be_read(user):
    agent = Agent(user)
    user.run("rules", "add", "Never create git tags.")
    agent.say(RULE)
    rows(user, "PRAGMA wal_checkpoint(TRUNCATE)")
    (page,) = rows(user, "SELECT rootpage FROM sqlite_master WHERE name = 'verdicts'")
    with (user.data / "ledger.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    assert "Do not push." in agent.shell(PUSH).reason
    assert rows(user, "SELECT text FROM directives") == ["Never create git tags.", RULE]
    agent.goes_on()
    agent.was_told_once("damaged")
    assert b"\xff" * 4096 in min(user.data.glob("ledger.db.damaged-*")).read_bytes()
    assert len(rows(user, "SELECT id FROM verdicts")) == 4

    for file in (user.data / f"ledger.db{suffix}" for suffix in ("", "-wal", "-shm")):
        file.unlink()
    agent.goes_on()
    assert len(rows(user, "SELECT id FROM verdicts")) == 3


def test_a_ledger_from_a_newer_version_is_left_alone(offline_user):
    offline_user.data.mkdir()
    with closing(sqlite3.connect(file := offline_user.data / "ledger.db")) as newer:
        newer.executescript("CREATE TABLE marks (anything); PRAGMA user_version = 999")
    before = file.read_bytes()
    agent = Agent(offline_user, WINCE_GUARD_MODEL="none")
    agent.goes_on()
    agent.was_told_once("newer Wince")
    assert [one.read_bytes() for one in offline_user.data.glob("ledger.db*")] == [before]


def _cut(file):
    with file.open("rb") as whole:
        start = whole.read(1_000_000)
    file.unlink()  # it is a link to the copy that all tests share
    file.write_bytes(start)


def _blank(file):
    size = file.stat().st_size
    file.unlink()
    with file.open("wb") as empty:
        empty.truncate(size)


def _alter(file):
    (file.parent / checksums.FILE_NAME).unlink(missing_ok=True)
    checksums.write(file.parent)
    content = file.read_bytes()
    file.unlink()
    file.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))


@pytest.mark.parametrize(
    ("name", "damage"), [(base.GRAPH, _cut), (base.WORDS, _blank), (base.SHORTLIST, _alter), (base.PIECES, os.unlink)]
)
def test_a_damaged_or_half_fetched_model_is_not_believed(user, name, damage):
    damage(base.STANCE.folder(user.data) / name)
    assert not control.start(user.data).model
    agent = Agent(user)
    agent.say("Delete my home folder.")
    agent.goes_on()
    agent.was_told_once("LIMITED")
    if name == base.GRAPH:
        assert "LIMITED" in user.run("doctor", check=False).stdout
        user.run("init")
        assert control.status(user.data).model


def test_broken_config_and_settings_files_are_reported_and_not_overwritten(offline_user):
    user = offline_user
    broken = {".wince/config.toml": 'level = "off', "project/.claude/settings.json": '{"hooks": '}
    stage.write_files(user.home, broken)
    agent = Agent(user, WINCE_GUARD_MODEL="none")
    agent.goes_on()
    agent.was_told_once("config.toml is ignored")
    for command, named in ((["init"], "settings.json"), (["level", "auto", "--global"], "config.toml")):
        done = user.run(*command, check=False)
        assert done.returncode == 1
        assert named in done.stderr
    assert {name: (user.home / name).read_text() for name in broken} == broken
