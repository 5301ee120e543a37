"""What each host hears about a call that is too large or too late to read."""

import json
import sqlite3
from contextlib import closing

import pytest

from wince.engine import Engine
from wince.ledger.store import Ledger
from wince.models.loading import NoModel
from wince.service import hook, relay
from wince.service.standby import Standby

CLAUDE = {"session_id": "s", "effort": {"level": "low"}, "hook_event_name": "PreToolUse"}
CODEX = {"session_id": "s", "turn_id": "t", "hook_event_name": "PreToolUse"}
WIRE = {"wince": 1, "host": "pi", "session": "s", "type": "call"}
LONG = {"command": "x" * 20_000}


def decision(reply):
    said = json.loads(reply or "{}")
    return said.get("decision") or said.get("hookSpecificOutput", {}).get("permissionDecision")


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        *((CLAUDE | {"tool_name": tool, "tool_input": LONG}, "ask") for tool in ("Bash", "Edit", "Write", "mcp__a__b")),
        (CLAUDE | {"tool_name": "mcp__a__b", "tool_input": {"turn_id": 1}}, "ask"),
        (CLAUDE | {"tool_name": "Read", "tool_input": {"file_path": '"tool_name":"Bash"'}}, None),
        (CLAUDE | {"hook_event_name": "PostToolUse", "tool_name": "Bash"}, None),
        (CODEX | {"tool_name": "Bash", "tool_input": LONG}, "deny"),
        (CODEX | {"tool_name": "apply_patch", "tool_input": LONG}, "deny"),
        (WIRE | {"tool": "bash", "input": LONG}, "ask"),
        ({"input": LONG, "tool": "edit"} | WIRE, "ask"),
        (WIRE | {"tool": "read"}, None),
        (WIRE | {"tool": "lookUp", "kind": "read"}, None),
        (WIRE | {"type": "result", "tool": "bash"}, None),
    ],
)
def test_a_late_call_is_stopped_in_the_words_of_its_host(payload, expected):
    for layout in ({}, {"separators": (",", ":")}, {"indent": 2}):
        assert decision(relay.last_resort(json.dumps(payload, **layout).encode())) == expected


def answered(payload, ledger, home):
    request = f"HOME={home}\n{json.dumps(payload)}".encode()
    engines = ledger if isinstance(ledger, Standby) else Engine(ledger, NoModel(""), home)
    return hook.answer(request, engines, lambda *_: None)


def test_an_oversized_call_is_stopped_and_recorded_in_its_own_session(tmp_path):
    huge = {"session": "other", "type": "other", "content": 'x"' * (relay.MAX_PAYLOAD // 2), "call_id": "other"}
    for payload in (
        CLAUDE | {"tool_name": "Write", "tool_input": huge, "tool_use_id": "c"},
        WIRE | {"tool": "write", "input": huge, "call_id": "c"},
        {"input": huge, "tool": "write", "call_id": "c"} | WIRE,
    ):
        assert decision(answered(payload, ledger := Ledger(), tmp_path)) == "ask"
        assert ledger.rows("SELECT session, call_id FROM verdicts") == [("s", "c")]
    assert answered(WIRE | {"type": "result", "input": huge}, Ledger(), tmp_path) == "{}"


def test_a_question_about_the_session_survives_a_failing_ledger(tmp_path):
    ledger = Standby(tmp_path, NoModel(""))
    with closing(sqlite3.connect(tmp_path / "ledger.db")) as other:
        other.executescript("DROP TABLE results; DROP TABLE routes")
    collapse = WIRE | {"type": "collapse", "outputs": {"c": "line\n" * 1000}}
    assert json.loads(answered(collapse, ledger, tmp_path)) == {"replacements": {}}
    assert json.loads(answered(WIRE | {"type": "step", "text": "Go on."}, ledger, tmp_path))["small"] is False
    assert "route" in json.loads(answered(WIRE | {"type": "route", "text": "Fix the typo."}, ledger, tmp_path))
