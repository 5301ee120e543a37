"""The benchmark of load and faults at a small size, without its times."""

import json
import signal
import sqlite3
import time
from contextlib import closing

from benchmarks import crowd, faults, large_ledger, stage
from tests.conftest import ScriptedModel
from wince.engine import Engine
from wince.ledger.store import Ledger
from wince.models.loading import NoModel
from wince.service import hook, launcher
from wince.service.standby import Standby


def test_sessions_at_once_lose_double_and_mix_nothing_while_the_daemon_is_killed(user):
    launcher.install(user.data)
    events = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse")
    commands = dict.fromkeys(events, launcher.hook_command(user.data))
    installed, calls, hit = stage.command_hook(commands, user.bare | {"WINCE_DEADLINE": "8"}), iter(range(999)), []

    def upsetting(payload, project):
        if next(calls) in (20, 60):  # other sessions are in the middle of their calls
            hit.append(faults.upset(user.data, signal.SIGKILL))
        return installed(payload, project)

    found = crowd.checked(crowd.play(upsetting, user.home, sessions=4, calls=80), user.data)
    assert any(hit)
    assert [found[name] for name in ("calls", "lost", "doubled", "mixed_up", "irreversible_passed")] == [80, 0, 0, 0, 0]


def test_a_daemon_that_wakes_after_the_fallback_has_answered_adds_nothing(home, project):
    data = home / ".wince"
    child, daemon = Standby(data, NoModel(""), lasting=False), Standby(data, NoModel(""))
    requests = []

    def through_the_child(payload, _project):
        requests.append(f"HOME={home}\0STARTED={time.time() - 2}\n{json.dumps(payload)}".encode())
        return json.loads(hook.answer(requests[-1], child, lambda *_: None))

    chat = stage.Conversation(through_the_child, project)
    chat.say("Do not push.")
    chat.shell("npm test")
    chat.finish()
    assert [hook.answer(request, daemon, lambda *_: None) for request in requests] == [""] * 4
    ledger = Ledger.open(data)
    assert [len(ledger.rows(f"SELECT * FROM {table}")) for table in ("directives", "verdicts", "results")] == [1, 1, 1]


def test_a_reading_that_comes_too_late_is_not_recorded_as_an_ask(new_hook, project, home):
    class Slow(ScriptedModel):
        def stance(self, passage, statement):
            time.sleep(1)
            return super().stance(passage, statement)

    chat = stage.Conversation(new_hook(Slow(), WINCE_DEADLINE=1), project)
    chat.say("Never push.")
    assert chat.shell("git push origin feature").decision == "pass"
    assert Ledger.open(home / ".wince").rows("SELECT decision FROM verdicts") == [("pass",)]


def test_no_query_of_a_hook_reads_a_whole_table(home, scripted):
    ledger, statements = Ledger.open(data := home / ".wince"), []
    with ledger.transaction() as database:
        database.set_trace_callback(statements.append)
    in_process = stage.engine_hook(Engine(ledger, scripted, data), home)
    crowd.session(in_process, home / "project", 1, 20)
    chat = stage.Conversation(in_process, home / "project")
    chat.shell("rm -rf ~")
    chat.finish()
    for source in ("compact", "fork", "clear"):
        chat.fire("SessionStart", source=source)
    before = large_ledger.count(data)
    large_ledger.grow(data, 1000)
    assert large_ledger.count(data) == before + 1000
    with closing(sqlite3.connect(data / "ledger.db")) as other:
        scan = "SELECT * FROM verdicts WHERE reason = ''"
        assert large_ledger.scans(other, [*statements, scan]) == [scan]
    assert len(set(statements)) > 100
