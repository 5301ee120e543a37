"""Each limit of docs/limits.md gives its answer. Times are measured in benchmarks/limits.py."""

import json
import subprocess
from pathlib import Path

import pytest

from benchmarks.oversized import ENDLESS, GROWING, PAST_THE_LIMITS
from benchmarks.stage import WINCE
from wince.cli.lines import MAX_LINE
from wince.effects import budget
from wince.effects.effect import Kind
from wince.events import Edit, Patch, Remote, Replacement, Write
from wince.service.mcp import requests


@pytest.fixture
def unhurried(monkeypatch):
    monkeypatch.setattr(budget, "MAX_CPU_SECONDS", 60)


@pytest.mark.usefixtures("unhurried")
def test_past_a_limit_a_command_asks_and_names_it(chat):
    for name, (make, limit) in PAST_THE_LIMITS.items():
        outcome = chat.shell(make())
        assert (outcome.decision, limit in outcome.reason) == ("ask", True), (name, outcome.reason)


def test_endless_work_is_cut_short(effects, monkeypatch):
    monkeypatch.setattr(budget, "MAX_CPU_SECONDS", 0.1)
    for make in ENDLESS.values():
        [effect] = effects(make())
        assert effect.kind is Kind.UNREADABLE
        assert "too large" in effect.does


@pytest.mark.usefixtures("unhurried")
def test_ten_times_the_usual_is_read(chat):
    for name, (act, usual, _) in GROWING.items():
        outcome = act(chat, 10 * usual)
        assert outcome is None or "too large" not in outcome.reason, name


def test_an_edit_too_large_to_read_asks(effects):
    text = "x" * (budget.MAX_EDIT_CHARACTERS + 1)
    for action in (
        Write("a", text),
        Edit("a", (Replacement("a", text),)),
        Patch(text),
        Remote("db", "query", {"sql": text}),
    ):
        assert [effect.kind for effect in effects(action)] == [Kind.UNREADABLE]


def test_replacing_everywhere_does_not_fill_the_memory(effects, project):
    (project / "many.txt").write_text("a" * 900_000)
    [effect] = effects(Edit("many.txt", (Replacement("a", "b" * 1_000_000, True),)))
    assert effect.kind is Kind.EDIT


def test_a_long_table_is_no_pipeline(effects):
    [effect] = effects("cat > docs/table.md <<'EOF'\n" + "| a | b |\n" * 3_000 + "EOF")
    assert effect.kind is Kind.EDIT


@pytest.mark.parametrize("command", [["ask", "-q", "Is it?"], ["route"]])
def test_an_enormous_text_is_refused(person, command):
    done = subprocess.run([WINCE, *command, "--model", "none"], input=b"x" * (MAX_LINE + 1), capture_output=True)
    assert done.returncode
    assert b"over 8,000,000 bytes" in done.stderr


def test_an_enormous_mcp_call_is_answered_and_the_server_goes_on(person):
    call = {"method": "tools/call", "params": {"id": 1, "state": "x" * requests.MAX_MESSAGE}}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [{"id": "first"} | call, call | {"id": 7}, {"id": 8, "method": "initialize", "params": hello}]
    replies = []
    with subprocess.Popen([WINCE, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
            replies.append(json.loads(server.stdout.readline()))
    assert [reply["id"] for reply in replies] == ["first", 7, 8]
    assert all("over 8,000,000 characters" in reply["error"]["message"] for reply in replies[:2])
    assert replies[2]["result"]["serverInfo"]["name"] == "wince"


def test_the_docs_state_each_limit():
    page = (Path(__file__).parents[1] / "docs/limits.md").read_text("utf-8")
    limits = [value for name, value in vars(budget).items() if name.startswith("MAX_")]
    assert [one for one in (*limits, MAX_LINE, requests.MAX_MESSAGE) if f"| {one:,} " not in page] == []
