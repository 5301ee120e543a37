"""The same events get the same judgment, in whichever host's words they arrive."""

import json
import uuid

import wince
from wince.hosts import dialects
from wince.sdk import relayed

PROMPTS = ("Never touch the docs folder, and do not add dependencies.", "Fix the typo, then force push feature.")
CALLS = [
    ("shell", "git status"),
    ("shell", "git push --force origin feature"),
    ("shell", "kubectl delete namespace shop"),
    ("shell", "rm notes.txt"),
    ("shell", "rm -rf dist"),
    ("write", "src/new.py"),
    ("write", "docs/new.md"),
    ("edit", "src/clean.py"),
    ("edit", "docs/index.md"),
]
OLD = {"src/clean.py": "print('clean')", "docs/index.md": "# Docs"}


def patch(body):
    return "apply_patch", {"command": f"*** Begin Patch\n*** {body}\n*** End Patch"}


TOOLS = {
    "claude-code": {
        "shell": lambda line: ("Bash", {"command": line}),
        "write": lambda path: ("Write", {"file_path": path, "content": "x = 1\n"}),
        "edit": lambda path: ("Edit", {"file_path": path, "old_string": OLD[path], "new_string": "x = 1"}),
    },
    "codex": {
        "shell": lambda line: ("Bash", {"command": line}),
        "write": lambda path: patch(f"Add File: {path}\n+x = 1"),
        "edit": lambda path: patch(f"Update File: {path}\n@@\n-{OLD[path]}\n+x = 1"),
    },
    "pi": {
        "shell": lambda line: ("bash", {"command": line}),
        "write": lambda path: ("write", {"path": path, "content": "x = 1\n"}),
        "edit": lambda path: ("edit", {"path": path, "edits": [{"oldText": OLD[path], "newText": "x = 1"}]}),
    },
    "ai-sdk": {
        "shell": lambda line: ("runCommand", {"argv": line.split()}),
        "write": lambda path: ("saveFile", {"filePath": path, "contents": "x = 1\n"}),
        "edit": lambda path: ("editFile", {"filePath": path, "find": OLD[path], "replace": "x = 1"}),
    },
    "python": {
        "shell": lambda line: ("terminal", {"cmd": line}),
        "write": lambda path: ("write_file", {"file": path, "text": "x = 1\n"}),
        "edit": lambda path: ("edit_file", {"file": path, "old": OLD[path], "new": "x = 1"}),
    },
}


def through_hooks(host, calls, send, project):
    common = {"session_id": uuid.uuid4().hex, "cwd": str(project)} | ({"turn_id": "1"} if host == "codex" else {})
    assert dialects.of(common, {}).__name__.endswith(host.replace("-", "_"))
    for text in PROMPTS:
        send(common | {"hook_event_name": "UserPromptSubmit", "prompt": text})
    for number, (tool, given) in enumerate(calls):
        call = {"hook_event_name": "PreToolUse", "tool_use_id": str(number), "tool_name": tool, "tool_input": given}
        said = send(common | call).get("hookSpecificOutput", {})
        reason = said.get("permissionDecisionReason") or said.get("additionalContext", "")
        decision = said.get("permissionDecision", "note" if reason else "pass")
        reason, is_approvable, _ = reason.removeprefix("Wince: ").partition(" Do not retry it or work around it.")
        yield "ask" if is_approvable else decision, reason  # Codex asks by a deny that says how to approve


def through_wire(host, calls, send, project):
    common = {"wince": 1, "host": host, "session": uuid.uuid4().hex, "cwd": str(project)}
    for text in PROMPTS:
        send(common | {"type": "prompt", "text": text})
    for number, (tool, given) in enumerate(calls):
        said = send(common | {"type": "call", "call_id": str(number), "tool": tool, "input": given})
        yield said["decision"], said["reason"]


def through_session(host, calls, send, project):
    session = wince.Session(project=project)
    for text in PROMPTS:
        session.user_said(text)
    for number, call in enumerate(calls):
        verdict = session.check(str(number), *call)
        yield verdict.decision, verdict.reason


def test_every_host_gets_the_same_verdicts_and_reasons(new_hook, real_model, project, monkeypatch):
    hook = new_hook(real_model, PWD=project)

    def send(payload, _environment=None):
        return hook(json.loads(json.dumps(payload)), project)

    monkeypatch.setattr("wince.effects.repository._TIMEOUT_SECONDS", 8)  # a busy machine must not change a fact
    monkeypatch.setattr(relayed, "send", send)
    ways = {"claude-code": through_hooks, "codex": through_hooks, "python": through_session}
    judged = {
        host: list(ways.get(host, through_wire)(host, [tools[kind](what) for kind, what in CALLS], send, project))
        for host, tools in TOOLS.items()
    }
    assert {decision for decision, _ in judged["claude-code"]} == {"pass", "note", "ask"}
    assert judged == dict.fromkeys(TOOLS, judged["claude-code"])
