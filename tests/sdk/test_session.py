import asyncio
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

import wince
from wince.service import control

PUSH = {"command": "git push --force origin main"}


@pytest.mark.usefixtures("developer")
def test_a_conversation(project):
    session = wince.Session(project=project, kinds={"warehouse": "db"})
    assert session.user_said("Speed up the report. Never change the docs folder.") == ""
    assert session.route().tier in ("small", "mid", "frontier")
    assert session.check("1", "write_file", '{"path": "docs/index.md", "content": ""}').decision == "ask"
    assert session.check("2", "warehouse", {"q": "select 1"}).decision == "pass"
    assert session.finished("2", "warehouse", {"q": "select 1"}, [(1,)]) == "[[1]]"
    assert session.check("3", "warehouse", {"table": "users"}).decision == "ask"
    assert session.check("4", "bash", PUSH["command"]).decision == "ask"

    resumed = wince.Session(session.name, project=project)
    resumed.agent_said("May I force push main?")
    assert "Never change the docs folder" in resumed.user_said("yes, go ahead")
    assert resumed.check("5", "bash", PUSH).decision == "note"
    assert "Never change the docs folder" in resumed.compacted()


@pytest.mark.usefixtures("developer")
def test_the_scope_lock_s_tool_is_offered_only_while_the_gate_is_on(project, monkeypatch):
    session = wince.Session(project=project)
    assert session.tools() == []
    monkeypatch.setenv("WINCE_SCOPE_LOCK", "true")
    assert wince.Session(project=project, level="off").tools() == []
    [tool] = session.tools()
    session.user_said("Go ahead")
    assert session.check("1", "bash", "touch new").decision == "deny"
    assert session.check("2", tool["name"], dict.fromkeys(tool["parameters"]["properties"], "new")).decision == "pass"
    assert session.check("3", "bash", "touch new").decision == "pass"


@pytest.mark.usefixtures("developer")
def test_memory_files_that_are_not_read_in_full_are_reported_once(project, caplog):
    (project / "AGENTS.md").write_text("\n" * 200_000 + "Never push.")
    (project / "CLAUDE.md").write_text("\n" * 200_000)
    (project / ".claude/rules").mkdir(parents=True)
    for number in range(39):
        (project / f".claude/rules/{number}.md").touch()
    session = wince.Session(project=project)
    session.user_said("Fix the typo")
    for call_id in "12":
        session.check(call_id, "bash", f"rm {call_id}")
    assert caplog.text.count("200,000 characters") == caplog.text.count("of AGENTS.md are not read") == 1
    assert caplog.text.count("only 40 memory files") == 1


@pytest.mark.usefixtures("developer")
def test_sessions_run_side_by_side_in_threads_and_tasks(project):
    async def converse(prompt):
        session = wince.Session(project=project)
        await asyncio.to_thread(session.user_said, prompt)
        calls = (asyncio.to_thread(session.check, f"{n}", "bash", one) for n, one in enumerate((PUSH, "git status")))
        return [verdict.decision for verdict in await asyncio.gather(*calls)]

    async def both():
        return await asyncio.gather(converse("force push main"), converse("never force push"))

    assert asyncio.run(both()) == [["note", "pass"], ["ask", "pass"]]
    assert Path.cwd() != project


@pytest.mark.usefixtures("developer")
def test_odd_values_do_not_raise(project):
    @dataclass
    class Run:
        argv: tuple

    loop = {}
    loop["self"] = loop
    session = wince.Session(project=project)
    assert session.check("1", "shell", {"run": Run(("rm", Path("notes.txt")))}).decision == "ask"
    assert session.check("2", "lookup", {1: b"\xff", "loop": loop, "half": "\ud800"}).decision == "pass"
    assert session.finished("2", "lookup", None, b"caf\xc3\xa9") == "café"


def test_without_a_model_or_a_relay_the_irreversible_still_asks(person, project, monkeypatch, caplog):
    monkeypatch.setenv("WINCE_DEADLINE", "8")
    session = wince.Session(project=project)
    try:
        session.user_said("Tidy up")
        assert [session.check(one, "bash", one).decision for one in ("ls", "rm notes.txt")] == ["pass", "ask"]
    finally:
        control.stop(person)
    assert caplog.text.count("LIMITED: its model is not installed") == 1

    monkeypatch.setattr(sys, "executable", str(project / "gone"))
    assert session.user_said("Go on") == ""
    assert session.check("3", "bash", PUSH).decision == "ask"
    assert session.finished("3", "bash", PUSH, "done") == "done"
    assert (session.collapse({"3": "done"}), session.route(), session.step_is_routine()) == ({}, None, False)
    assert "its relay did not run" in caplog.text


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"kinds": {"sh": "shell"}}, "read, write, exec, db"),
        ({"level": "max"}, "ultra"),
        ({"project": "/no"}, "folder"),
    ],
)
def test_a_mistake_in_the_options_is_named(options, remedy):
    with pytest.raises(wince.WinceError, match=remedy):
        wince.Session(**options)


def test_a_session_loads_nothing_heavy():
    code = "import sys, wince; wince.Session(); print(*{'numpy', 'pydantic', 'sqlite3', 'anyio'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


def test_the_guard_s_model_can_be_had_without_hooks(user):
    assert "guard is ready" in user.run("model", "pull", "guard").stdout
    assert control.status(user.data).model
    assert not (user.project / ".claude").exists()
