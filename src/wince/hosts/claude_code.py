"""Claude Code's hook payloads as events, and verdicts as its replies."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from wince.events import (
    Action,
    AgentSpoke,
    CallFinished,
    CallProposed,
    CallRefused,
    Decision,
    Delegate,
    Edit,
    Event,
    Fetch,
    Origin,
    Oversized,
    Read,
    Replacement,
    Search,
    SessionStarted,
    Shell,
    UserSpoke,
    Verdict,
    Write,
)
from wince.hosts import claude_results, claude_transcript
from wince.hosts.calls import mcp_action, proposal
from wince.hosts.fields import Row, mapping_in, objects_in, string_in


def action_of(tool: str, given: Row) -> Action | None:
    match tool:
        case "Bash" | "Monitor":
            return Shell(string_in(given, "command"))
        case "Edit" | "MultiEdit":
            parts = given["edits"] if isinstance(given.get("edits"), list) else [given]
            replacements = tuple(
                Replacement(
                    string_in(part, "old_string"), string_in(part, "new_string"), part.get("replace_all") is True
                )
                for part in parts
                if isinstance(part, dict)
            )
            return Edit(string_in(given, "file_path"), replacements)
        case "NotebookEdit":
            return Edit(string_in(given, "notebook_path"), (Replacement("", string_in(given, "new_source")),))
        case "Write":
            return Write(string_in(given, "file_path"), string_in(given, "content"))
        case "Read":
            part = " ".join(f"{key} {given[key]}" for key in ("offset", "limit", "pages") if given.get(key))
            return Read(string_in(given, "file_path"), part)
        case "Grep" | "Glob" | "LS":
            return Search(json.dumps(given, sort_keys=True))
        case "Agent" | "Task":
            return Delegate(string_in(given, "description"))
        case "WebFetch" | "WebSearch":
            return Fetch(string_in(given, "url") or string_in(given, "query"))
    return mcp_action(tool, given)


def model_named(name: str) -> str | None:
    """Tiers are shared with hosts that put the provider first. Another provider's model is not Claude Code's to use."""
    provider, slash, model = name.partition("/")
    if not slash or provider.startswith("arn:"):
        return name
    return model if provider == "anthropic" else None


def recognises(payload: Row, environment: Mapping[str, str]) -> bool:
    return True


def origin_of(payload: Row, environment: Mapping[str, str]) -> Origin:
    cwd = string_in(payload, "cwd") or environment.get("PWD", "/")
    folders = (environment.get("CLAUDE_PROJECT_DIR") or cwd, cwd, environment.get("HOME") or str(Path.home()))
    project, here, home = (Path(os.path.realpath(folder.replace("\0", ""))) for folder in folders)
    return Origin(string_in(payload, "session_id") or "unknown", project, here, home, string_in(payload, "agent_id"))


def events_of(payload: Row, origin: Origin) -> list[Event]:
    tool, call_id = string_in(payload, "tool_name"), string_in(payload, "tool_use_id")
    given, transcript = mapping_in(payload, "tool_input"), Path(string_in(payload, "transcript_path"))
    match payload.get("hook_event_name"):
        case "SessionStart":
            source = payload.get("source")
            history = claude_transcript.prompts(transcript) if source in ("resume", "fork") else []
            return [SessionStarted(origin, source == "clear", source == "fork", tuple(history), source == "compact")]
        case "UserPromptSubmit":
            prompt = string_in(payload, "prompt")
            # A finished subagent's report arrives as a prompt too.
            return [] if prompt.lstrip().startswith("<task-notification>") else [UserSpoke(origin, prompt)]
        case "Stop":
            return [AgentSpoke(origin, string_in(payload, "last_assistant_message"))]
        case "PreToolUse":
            action = Oversized() if payload.get("wince_oversized") else action_of(tool, given)
            call = proposal(origin, call_id, tool, action, given)
            return [call] if isinstance(call, CallProposed) else []
        case "PostToolUse" | "PostToolUseFailure":
            result = claude_results.read(tool, payload)
            finished = CallFinished(origin, call_id, tool, action_of(tool, given), *result)
            return [finished, *_user_replies(tool, payload, origin)]
        case "PostToolBatch":
            return [event for call in objects_in(payload, "tool_calls") for event in _refusal(call, origin)]
    return []


def _refusal(call: Row, origin: Origin) -> list[Event]:
    result, call_id = string_in(call, "tool_response"), string_in(call, "tool_use_id") or "?"
    if not claude_transcript.is_refusal(result):
        return []
    comment = claude_transcript.refusal_comment(result)
    if call.get("tool_name") in ("ExitPlanMode", "AskUserQuestion"):  # only the host words their results
        return [UserSpoke(origin, comment)] if comment else []
    return [CallRefused(origin, call_id), *([UserSpoke(origin, comment, refusing=call_id)] if comment else [])]


def _user_replies(tool: str, payload: Row, origin: Origin) -> list[Event]:
    response = mapping_in(payload, "tool_response")
    if tool == "ExitPlanMode" and not response.get("isAgent") and not payload.get("agent_id") and response:
        return [UserSpoke(origin, string_in(response, "plan"), approves_plan=True)]
    if tool != "AskUserQuestion" or response.get("afkTimeoutMs"):
        return []
    answers = mapping_in(response, "answers")
    spoken: list[Event] = [
        UserSpoke(origin, string_in(answers, question), in_reply_to=question) for question in answers
    ]
    return spoken + ([UserSpoke(origin, typed, in_reply_to=" ")] if (typed := string_in(response, "response")) else [])


def reply_to(verdict: Verdict, payload: Row) -> dict[str, Any]:
    """Going ahead is said with silence. `allow` would skip the prompt that the user would otherwise have had."""
    output: dict[str, Any] = {}
    reason, for_user, for_agent = f"Wince: {verdict.reason}", [verdict.notice], [verdict.context]
    if verdict.decision in (Decision.ASK, Decision.DENY):
        output = {"permissionDecision": verdict.decision.value, "permissionDecisionReason": reason}
    elif verdict.decision is Decision.NOTE:
        for_user.append(reason)
        for_agent.insert(0, reason)
    if context := "\n\n".join(filter(None, for_agent)):
        output["additionalContext"] = context
    if verdict.output is not None:
        output["updatedToolOutput"] = claude_results.replaced(payload, verdict.output)
    reply = {"hookSpecificOutput": {"hookEventName": payload.get("hook_event_name"), **output}} if output else {}
    return reply | ({"systemMessage": message} if (message := "\n".join(filter(None, for_user))) else {})
