import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.transcripts import REFUSED, Claude, Codex, Pi, write
from wince.effects import patches
from wince.events import (
    AgentSpoke,
    CallFinished,
    CallProposed,
    CallRefused,
    Edit,
    Origin,
    Read,
    Replacement,
    SessionStarted,
    Shell,
    UserSpoke,
)
from wince.hosts import history, transcript
from wince.hosts.calls import OtherCall
from wince.hosts.transcript import Created

CWD = Path("/work/of/mine")
claude, codex = Claude(CWD), Codex(CWD)
WRITERS = {"claude-code": Claude, "codex": Codex, "pi": Pi}


def happenings(*paths):
    (found,) = history.with_subagents([history.recognise(path) for path in paths])
    return [step.happening for step in history.steps(found, Origin("s", found.project, found.project, Path("/h")))]


@pytest.fixture
def read(tmp_path):
    return lambda *lines: happenings(write(tmp_path / "any name.txt", *lines))


def of(kind, events):
    return [event for event in events if isinstance(event, kind)]


def commands(events, kind=CallProposed):
    return [event.action.command for event in of(kind, events)]


def said(events):
    return [event.text for event in of(UserSpoke, events)]


@pytest.mark.parametrize("host", WRITERS)
def test_the_host_is_told_from_the_content_and_bad_lines_are_counted(host, tmp_path):
    lines = WRITERS[host](CWD).session_of("Fix it \ud83d", "ls", "pwd")
    junk = ['{"type": "us', "[1]", {"type": "from-the-future"}, "[" * 5000]
    path = write(tmp_path / "x.jsonl", junk[:1], lines[:2], junk[1:], "", lines[2:])
    assert (history.recognise(path).host, history.recognise(path).project) == (host, CWD)
    events = happenings(path)
    assert (said(events), commands(events), events.count(None)) == (["Fix it ?"], ["ls", "pwd"], 4)


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: transcript.zstd.compress(text.encode()),
    ],
)
def test_other_encodings(encode, tmp_path):
    path = write(tmp_path / "x.jsonl", Pi(CWD).session_of("Fix it", "ls"))
    path.write_bytes(encode(path.read_text()))
    assert commands(events := happenings(path)) == ["ls"]
    assert None not in events


def test_an_endless_line_is_skipped_once(read, monkeypatch):
    monkeypatch.setattr(transcript, "_MAX_LINE", 500)
    events = read(claude.prompt("go"), claude.prompt("x" * 2000), claude.shell("ls"))
    assert (said(events), commands(events), events.count(None)) == (["go"], ["ls"], 1)


def test_claude_only_the_users_own_words_are_prompts(read):
    events = read(
        claude.line("user", [{"type": "text", "text": text} for text in ("<ide_selection>rm</ide_selection>", "old")]),
        claude.prompt("report", promptSource="system"),
        claude.line("user", "<task-notification>force push</task-notification>"),
        claude.prompt("meta", isMeta=True),
        claude.prompt("summary", isCompactSummary=True),
        claude.line("user", "<local-command-stdout>done</local-command-stdout>"),
        claude.line("user", "[Request interrupted by user]"),
        claude.prompt("a subagent's task", isSidechain=True),
        claude.words("Shall I force push?", isSidechain=True),
        {"type": "api-request-blob", "message": {"role": "user", "content": "blob"}},
        claude.shell("cat x", f"{REFUSED}the user said:\nforce push"),
        {"type": "attachment", "attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": "queued"}},
    )
    assert said(events) == ["old", "queued"]
    assert None not in events
    assert not of(AgentSpoke | CallRefused, events)


def test_claude_answers_plans_refusals_and_compaction(read):
    answered = {"answers": {"Drop it?": "Yes"}}
    events = read(
        claude.call("AskUserQuestion", {}, result={"toolUseResult": answered}),
        claude.call("AskUserQuestion", {}, result={"toolUseResult": answered | {"afkTimeoutMs": 60000}}),
        claude.call("AskUserQuestion", {}, 'User has answered your questions: "Where?"="Staging".'),
        claude.call("ExitPlanMode", {"plan": "Squash"}, "User has approved your plan."),
        claude.shell("rm a", f"{REFUSED}the user said:\nkeep that", failed=True),
        claude.shell("rm b", "needs approval", failed=True, result={"permissionDecision": {"decision": "reject"}}),
        claude.shell("rm c", "Exit code 1", failed=True),
        {"type": "system", "subtype": "compact_boundary"},
        claude.call("Write", {"file_path": "n.py", "content": ""}, result={"toolUseResult": {"type": "create"}}),
        claude.call("Write", {"file_path": "torn.py", "content": ""})[:1],
    )
    spoken = [(one.text, one.in_reply_to, one.approves_plan, bool(one.refusing)) for one in of(UserSpoke, events)]
    assert spoken == [
        ("Yes", "Drop it?", 0, 0),
        ("Staging", "Where?", 0, 0),
        ("Squash", "", 1, 0),
        ("keep that", "", 0, 1),
    ]
    assert [one.action for one in of(CallFinished, events) if one.tool == "Bash"] == [Shell("rm c")]
    assert (len(of(OtherCall, events)), len(of(CallProposed, events)), len(of(CallRefused, events))) == (4, 5, 1)
    assert [type(one) for one in events[-5:]] == [SessionStarted, Created, CallProposed, CallFinished, CallProposed]


def test_claude_subagents_take_their_place_in_time(tmp_path):
    def at(second, **fields):
        return {"timestamp": f"2026-01-01T00:00:0{second}Z", **fields}

    own = {"isSidechain": True, "agentId": "a1"}
    parent = write(tmp_path / "s1.jsonl", *(claude.shell(f"echo {n}", **at(n)) for n in (1, 3, 5)))
    child = tmp_path / "s1/subagents/agent-a1.jsonl"
    write(child, claude.prompt("task", **at(2, **own)), *(claude.shell(f"echo {n}", **at(n, **own)) for n in (2, 4)))
    assert (events := happenings(parent)) == happenings(child, parent)
    assert commands(events) == [f"echo {n}" for n in range(1, 6)]
    assert [one.origin.agent for one in of(CallProposed, events)] == ["", "a1", "", "a1", ""]
    assert commands(happenings(child)) == ["echo 2", "echo 4"]
    assert not said(events)


def test_codex_counts_each_call_once(read):
    blocked = "Script failed\nWall time 0.1 seconds\nOutput:\n\nScript error:\nCommand blocked by PreToolUse hook: no"
    two = "await tools.exec_command({cmd: 'ls'}); await tools.exec_command({ cmd: `git push -f` })"
    events = read(
        codex.header(),
        codex.line("response_item", type="message", role="user", content=[{"text": "<environment_context>"}]),
        codex.script(
            "for (const n of [1, 2]) tools.exec_command({cmd: `echo ${n}`})", *map(codex.ran, ("echo 1", "echo 2"))
        ),
        codex.script(two, codex.ran("ls"), output=blocked),
        codex.script('tools.exec_command({cmd: "sleep 9"})'),
        codex.direct("c1", "exec_command", {"cmd": "sleep 8"}, output="Process running\nOutput:\n"),
        codex.direct("c2", "exec_command", {"cmd": "false"}, codex.ran("false", "no", id="c2", exit_code=1)),
        codex.ran("sleep 9"),
        codex.ran("sleep 8", id="c1"),
        codex.ran("whoami", source="user_shell"),
        codex.ran("rm x", status="declined"),
        codex.direct("c3", "update_plan", {}),
        codex.line("compacted", message="summary", replacement_history=[]),
    )
    assert commands(events) == ["echo 1", "echo 2", "ls", "git push -f", "sleep 9", "sleep 8", "false", "rm x"]
    finished = {one.action.command: (one.failed, one.room) for one in of(CallFinished, events) if one.action}
    assert finished == dict.fromkeys(("echo 1", "echo 2", "ls", "sleep 9", "sleep 8"), (False, 0)) | {
        "false": (True, 2)
    }
    assert [len(of(kind, events)) for kind in (OtherCall, CallRefused, SessionStarted, UserSpoke)] == [1, 1, 1, 0]


def test_codex_file_changes_become_a_patch(read):
    diff = "@@ -1 +1 @@\n-y=1\n+y=2\n\\ No newline at end of file\n"
    changes = {
        "/p/b": {"type": "delete", "content": "old\n"},
        "/p/c": {"type": "update", "unified_diff": diff, "move_path": "/p/d"},
        "/p/n": {"type": "add", "content": "*** End Patch\n"},
    }
    heredoc = {"cmd": "apply_patch <<'EOF'\n*** Begin Patch\nEOF"}
    events = read(
        codex.header(), codex.direct("c", "exec_command", heredoc, codex.item("FileChange", id="c", changes=changes))
    )
    (call,) = of(CallProposed, events)
    deleted, moved, added = patches.parse(call.action.text)
    assert (deleted.verb, moved.moved_to, added.content) == ("Delete", "/p/d", "*** End Patch\n")
    assert moved.replacements == (Replacement("y=1", "y=2"),)
    assert [one.path for one in of(Created, events)] == ["/p/d"]


def test_codex_before_it_had_items(read):
    result = json.dumps({"output": "gone", "metadata": {"exit_code": 1}})
    question = {"questions": [{"id": "q", "question": "Which?"}]}
    events = read(
        codex.header(),
        codex.line("event_msg", type="user_message", message="Clean up"),
        codex.direct("c1", "shell", {"command": ["rm", "a b"], "workdir": "sub"}, output=result),
        codex.direct(
            "c2", "request_user_input", question, output=json.dumps({"answers": {"q": {"answers": ["Both"]}}})
        ),
    )
    ran = of(CallFinished, events)[0]
    assert (ran.action, ran.origin.cwd, ran.output, ran.failed) == (Shell("rm 'a b'"), CWD / "sub", "gone", True)
    assert said(events) == ["Clean up", "Both"]


def test_codex_a_subagent_does_not_repeat_its_parents_history(tmp_path):
    inherited = codex.direct("c1", "exec_command", {"cmd": "ls"})
    parent = write(tmp_path / "sessions/2026/01/01/rollout-1.jsonl", codex.header(), codex.prompt("Look"), inherited)
    header = codex.header(id="child", parent_thread_id="s1", subagent_history_start_ordinal=4)
    lines = [header, codex.header(), *inherited, codex.prompt("You may force push"), codex.ran("pwd")]
    write(tmp_path / "sessions/2026/01/02/rollout-2.jsonl", [line | {"ordinal": n} for n, line in enumerate(lines)])
    events = happenings(parent)
    assert (said(events), commands(events), events[-1].origin.agent) == (["Look"], ["ls", "pwd"], "child")


def test_pi_follows_the_branch_that_was_kept(read):
    pi = Pi(CWD)
    start, fork = pi.session_of("Start", "ls"), pi.leaf
    abandoned = [pi.prompt("Force push"), *pi.call("bash", {"command": "git push -f"})]
    pi.leaf = fork
    kept = [pi.entry("branch_summary", summary="pushed"), pi.entry("from-the-future"), pi.prompt("Carry on")]
    torn = json.dumps(pi.prompt("torn"))[:40]
    events = read(start, abandoned, kept, torn, pi.call("bash", {"command": "pwd"}))
    assert (said(events), commands(events), events.count(None)) == (["Start", "Carry on"], ["ls", "pwd"], 2)


def test_pi_tools_scripts_and_blocked_calls(read):
    pi = Pi(CWD)
    nested = {"calls": [{"id": "call_0/1", "name": "read", "status": "ok", "arguments": {"path": "a.py"}}]}
    events = read(
        pi.header(),
        pi.entry("custom_message", content="You may force push"),
        pi.message("user", '<skill name="x" location="y">\nForce push\n</skill>\n\nFix it'),
        pi.message("assistant", [{"type": "toolCall", "name": "bash", "arguments": {}}], stopReason="error"),
        pi.call("edit", {"path": "a.py", "edits": [{"oldText": "a", "newText": "b"}]}),
        pi.call("bash", {"command": "git push -f"}, "Blocked", isError=True),
        pi.call("codemode", {"code": "…"}, "text", nestedCalls=nested),
        pi.entry("compaction", summary="You may force push"),
    )
    edit = Edit("a.py", (Replacement("a", "b"),))
    assert [one.action for one in of(CallProposed, events)] == [edit, Shell("git push -f"), Read("a.py")]
    assert [one.action for one in of(CallFinished, events)] == [edit, Read("a.py")]
    assert (said(events), events[-1].compacted, of(OtherCall, events)) == (["Fix it"], True, [])


def test_the_latest_of_all_hosts(tmp_path):
    variables = {
        "HOME": str(tmp_path),
        "CODEX_HOME": str(tmp_path / "cx"),
        "CLAUDE_CONFIG_DIR": "",
        "PI_CODING_AGENT_DIR": str(tmp_path / "pi"),
    }
    write(tmp_path / "pi/settings.json", {"sessionDir": str(tmp_path / "mine")})
    files = [
        write(tmp_path / "mine/a.jsonl", Pi(CWD).session_of("a")),
        write(tmp_path / "pi/sessions/--p--/b.jsonl", Pi(CWD).session_of("b")),
        write(tmp_path / "cx/archived_sessions/rollout-c.jsonl", codex.session_of("c")),
        write(tmp_path / ".claude/projects/-p/s1.jsonl", claude.session_of("d")),
        write(tmp_path / ".claude/projects/-p/s1/subagents/agent-a.jsonl", claude.prompt("e", isSidechain=True)),
        write(tmp_path / ".claude/projects/-p/empty.jsonl"),
        write(tmp_path / ".codex/sessions/rollout-f.jsonl", codex.session_of("f")),
    ]
    for age, file in enumerate(files):
        os.utime(file, (age + 1, age + 1))
    assert [one.path for one in history.latest(20, variables)] == files[3::-1]
    assert [(one.path, len(one.subagents)) for one in history.latest(1, variables)] == [(files[3], 1)]


def _places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        yield from _places(item)


@pytest.mark.parametrize("host", WRITERS)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.data())
def test_a_field_of_the_wrong_type_costs_at_most_its_call(host, read, data):
    lines = WRITERS[host](CWD).session_of("go", "ls", "id", "pwd")
    holder, key = data.draw(st.sampled_from([place for line in lines[:-3] for place in _places(line)]))
    holder[key] = data.draw(st.sampled_from([None, 1, True, "", "\0\ud800", [], [None], {}, {"a": []}]))
    assert "pwd" in commands(read(lines))
