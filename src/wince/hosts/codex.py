"""Codex's hook payloads as events, and verdicts as its replies.

Codex runs a call on `ask`, and on a deny with no reason or with a key that it does not know. So every stop is a
plain deny, and one that the user could have approved says how.
"""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from wince.config import project_folder
from wince.events import (
    Action,
    AgentSpoke,
    CallFinished,
    CallProposed,
    Decision,
    Event,
    Origin,
    Oversized,
    Patch,
    SessionStarted,
    Shell,
    UserSpoke,
    Verdict,
)
from wince.hosts import claude_code, claude_results, codex_calls, codex_transcript
from wince.hosts.calls import proposal
from wince.hosts.codex_calls import PATCH, SHELL
from wince.hosts.fields import Row, folder, mapping_in, object_in, text_in

HOST_VARIABLE, NAME = "WINCE_HOST", "codex"
_HOW_TO_APPROVE = (
    "Do not retry it or work around it. If it is needed, tell the user what it would do, and that they can allow it"
    " by replying `approve {}`. After that, make exactly the same call again."
)


def recognises(payload: Row, environment: Mapping[str, str]) -> bool:
    """A plugin's hooks are the same as Claude Code's, so they cannot name the host."""
    transcript = payload.get("transcript_path", "")
    return (
        environment.get(HOST_VARIABLE) == NAME
        or "turn_id" in payload
        or payload.get("tool_name") == PATCH
        or transcript is None
        or os.path.basename(str(transcript)).startswith("rollout-")
    )


def origin_of(payload: Row, environment: Mapping[str, str]) -> Origin:
    """A call's `cwd` is wherever the agent sent it. The hook itself runs in the session's folder."""
    hooks_folder = folder(environment.get("PWD") or text_in(payload, "cwd"), Path(os.sep))
    cwd = folder(text_in(payload, "cwd"), hooks_folder)
    home = folder(environment.get("HOME") or str(Path.home()), cwd)
    project = project_folder(hooks_folder if "tool_name" in payload else cwd, home)
    return Origin(text_in(payload, "session_id") or "unknown", project, cwd, home, text_in(payload, "agent_id"))


def events_of(payload: Row, origin: Origin) -> list[Event]:
    # A patch in a heredoc comes as a command and then as a patch. Only the second is reported to have run.
    command_id = text_in(payload, "parent_tool_use_id") if payload.get("tool_name") == PATCH else ""
    call_id = command_id or text_in(payload, "tool_use_id")
    match payload.get("hook_event_name"):
        case "SessionStart":
            source, transcript = payload.get("source"), Path(text_in(payload, "transcript_path"))
            earlier = codex_transcript.prompts(transcript) if source in ("resume", "fork") and not origin.agent else []
            history = [one.text for message in earlier for one in codex_calls.spoken(message, origin)]
            return [SessionStarted(origin, source == "clear", source == "fork", tuple(history), source == "compact")]
        case "SubagentStart" if origin.agent:  # like an agent after compaction, it has not seen the user's rules
            return [SessionStarted(origin, compacted=True)]
        case "UserPromptSubmit" if not origin.agent:  # a subagent's task is its parent's writing
            return [*codex_calls.spoken(text_in(payload, "prompt"), origin)]
        case "Stop" if not origin.agent:
            return [AgentSpoke(origin, text_in(payload, "last_assistant_message"))]
        case "PreToolUse":
            tool, given = text_in(payload, "tool_name"), mapping_in(payload, "tool_input")
            call = proposal(origin, call_id, tool, _action(payload), given)
            if isinstance(call, CallProposed):
                return [replace(call, is_held_on_ask=True, is_from_heredoc=bool(command_id))]
        case "PostToolUse":
            return [_finished(payload, origin, call_id), *_user_replies(payload, origin)]
    return []


def _action(payload: Row) -> Action | None:
    tool, given = text_in(payload, "tool_name"), mapping_in(payload, "tool_input")
    if payload.get("wince_oversized"):
        return Oversized()
    if tool == SHELL:
        return Shell(text_in(given, "command"), takes_typing=True)
    if tool == PATCH:
        return Patch(text_in(given, "command"))
    return codex_calls.requested({"name": tool.removeprefix("collaboration") or "?", "arguments": given}).action


def _finished(payload: Row, origin: Origin, call_id: str) -> CallFinished:
    tool, response = text_in(payload, "tool_name"), payload.get("tool_response")
    output = claude_results.read(tool, payload).output
    if tool != SHELL:
        failed = isinstance(response, dict) and response.get("isError") is True
        return CallFinished(origin, call_id, tool, _action(payload), output, failed)
    code = codex_transcript.exit_code(Path(text_in(payload, "transcript_path")), call_id)
    # Nothing replaces a result inside a script. Outside one, a replacement would also hide the exit code.
    room = len(output) if code == 0 and not call_id.startswith("exec-") else 0
    return CallFinished(origin, call_id, tool, _action(payload), output, bool(code), room)


def _user_replies(payload: Row, origin: Origin) -> list[UserSpoke]:
    if payload.get("tool_name") != "request_user_input":
        return []
    response = mapping_in(payload, "tool_response") or object_in(text_in(payload, "tool_response")) or {}
    return codex_calls.replies(mapping_in(payload, "tool_input"), response, origin)


def reply_to(verdict: Verdict, payload: Row) -> dict[str, Any]:
    if verdict.decision is Decision.ASK and verdict.approval_code:
        advice = _HOW_TO_APPROVE.format(verdict.approval_code)
        verdict = replace(verdict, reason=f"{verdict.reason} {advice}")
    if verdict.decision in (Decision.ASK, Decision.DENY):
        verdict = replace(verdict, decision=Decision.DENY)
    reply = claude_code.reply_to(replace(verdict, output=None), payload)
    return reply if verdict.output is None else reply | {"continue": False, "stopReason": verdict.output}
