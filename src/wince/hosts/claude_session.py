"""A Claude Code transcript as the events that its hooks would have sent."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from wince.events import Action, AgentSpoke, CallFinished, Origin, SessionStarted, UserSpoke, Write
from wince.hosts import claude_code, claude_results, claude_transcript
from wince.hosts.calls import proposal
from wince.hosts.claude_results import Result
from wince.hosts.fields import Row, folder, mapping_in, objects_in, text_in, texts_in
from wince.hosts.transcript import Created, Happening, Identity

_BOOKKEEPING = tuple(
    """system attachment api-request queue-operation last-prompt call-started summary progress file-history-
    custom-title ai-title agent-name permission-mode pr-link""".split()
)
_NOT_THE_USER = (
    *("<command-", "<local-command-", "<task-notification>", "<bash-", "<teammate-message"),
    *("[Request interrupted by user", "This session is being continued from a previous conversation"),
)
_INJECTED = re.compile(r"<(system-reminder|ide_\w+)>.*?(?:</\1>|\Z)", re.DOTALL)
_BLOCKED = re.compile(r"PreToolUse:|<tool_use_error>|Permission to use \S+ .{0,2000}has been denied", re.DOTALL)
_MOST_WAITING = 200


class _Call(NamedTuple):
    origin: Origin
    tool: str
    given: Row
    action: Action | None


class ClaudeSession:
    def __init__(self, path: Path, origin: Origin) -> None:
        self._origin, self._cwd = origin, ""
        self._waiting: dict[str, _Call] = {}
        # Held back until their results say whether the file was new, which today's files cannot.
        self._writes: dict[str, Happening] = {}

    @staticmethod
    def identify(row: Row) -> Identity | None:
        if row.get("type") not in ("user", "assistant") or "content" not in mapping_in(row, "message"):
            return None
        return Identity(text_in(row, "sessionId"), text_in(row, "cwd"), _agent(row))

    def read(self, row: Row, number: int) -> list[Happening] | None:
        match row:
            case {"type": "assistant", "message": {"content": list() | str()}}:
                return self._assistant(row["message"], self._origin_of(row))
            case {"type": "user", "message": {"content": list() | str()}}:
                results = [one for one in objects_in(row["message"], "content") if one.get("type") == "tool_result"]
                if results:
                    return [event for result in results for event in self._result(result, row)]
                return self._prompt(texts_in(row["message"], "content"), row)
            case {"type": "attachment", "attachment": {"type": "queued_command", "commandMode": "prompt"} as queued}:
                return self._prompt(texts_in(queued, "prompt"), row)
            case {"type": "system", "subtype": "compact_boundary"}:
                return [*self.finish(), SessionStarted(self._origin_of(row), compacted=True)]
        return [] if text_in(row, "type").startswith(_BOOKKEEPING) else None

    def finish(self) -> list[Happening]:
        held, self._writes = self._writes, {}
        return list(held.values())

    def _origin_of(self, row: Row) -> Origin:
        if (cwd := text_in(row, "cwd")) and cwd != self._cwd:
            self._cwd, self._origin = cwd, replace(self._origin, cwd=folder(cwd, self._origin.project))
        # Older versions wrote a subagent's lines into its parent's file.
        return replace(self._origin, agent=_agent(row)) if _agent(row) and not self._origin.agent else self._origin

    def _prompt(self, blocks: list[str], row: Row) -> list[Happening]:
        origin = self._origin_of(row)
        made_up = row.get("isMeta") or row.get("isCompactSummary") or origin.agent
        if made_up or row.get("promptSource") not in (None, "typed", "sdk"):
            return []
        blocks = [_INJECTED.sub("", block).strip() for block in blocks]
        if blocks and blocks[0].startswith("<command-name>/clear<"):
            return [*self.finish(), SessionStarted(origin, cleared=True)]
        text = "\n".join(block for block in blocks if block and not block.startswith(_NOT_THE_USER))
        return [*self.finish(), UserSpoke(origin, text)] if text else []

    def _assistant(self, message: Row, origin: Origin) -> list[Happening]:
        words = text_in(message, "content")
        # The user answers the main agent, so a subagent's words must not stand as what was proposed.
        events: list[Happening] = [AgentSpoke(origin, words)] if words and not origin.agent else []
        for block in objects_in(message, "content"):
            if block.get("type") != "tool_use":
                continue
            call_id, tool, given = text_in(block, "id"), text_in(block, "name"), mapping_in(block, "input")
            action = claude_code.action_of(tool, given)
            self._waiting[call_id] = _Call(origin, tool, given, action)
            if len(self._waiting) > _MOST_WAITING:
                del self._waiting[next(iter(self._waiting))]
            if not isinstance(action, Write) or call_id in self._writes or len(self._writes) > _MOST_WAITING:
                events += self.finish()
            proposed = proposal(origin, call_id, tool, action, given)
            if isinstance(action, Write):
                self._writes[call_id] = proposed
            else:
                events.append(proposed)
        return events

    def _result(self, result: Row, row: Row) -> list[Happening]:
        call_id, output = text_in(result, "tool_use_id"), text_in(result, "content")
        if (call := self._waiting.pop(call_id, None)) is None:
            return []
        events: list[Happening] = [self._writes.pop(call_id)] if call_id in self._writes else []
        details, failed = mapping_in(row, "toolUseResult"), result.get("is_error") is True
        if isinstance(call.action, Write) and details.get("type") == "create":
            events.insert(0, Created(call.origin, call.action.path))
        payload = {"tool_name": call.tool, "tool_use_id": call_id, "agent_id": call.origin.agent}
        decision = mapping_in(row, "permissionDecision").get("decision")
        if failed and decision != "accept" and claude_transcript.is_refusal(output):
            batch = {"hook_event_name": "PostToolBatch", "tool_calls": [payload | {"tool_response": output}]}
            return [*events, *claude_code.events_of(batch, call.origin)]
        if failed and (decision == "reject" or row.get("toolDenialKind") or _BLOCKED.match(output)):
            return events
        shown = Result(output, True, 0) if failed else _as_hooks_see(call.tool, output, result, details)
        events.append(CallFinished(call.origin, call_id, call.tool, call.action, *shown))
        if call.tool in ("AskUserQuestion", "ExitPlanMode") and not failed:
            after = payload | {"hook_event_name": "PostToolUse", "tool_response": details or _reply_in(output, call)}
            events += [event for event in claude_code.events_of(after, call.origin) if isinstance(event, UserSpoke)]
        return events


def _agent(row: Row) -> str:
    return (text_in(row, "agentId") or "subagent") if row.get("isSidechain") else ""


def _as_hooks_see(tool: str, output: str, result: Row, details: Row) -> Result:
    """Only the results of commands and of MCP tools can be replaced."""
    if tool == "Bash":
        return claude_results.read(tool, {"tool_response": details if details.get("stdout") else {"stdout": output}})
    if tool.startswith("mcp__"):
        return claude_results.read(tool, {"tool_response": result.get("content")})
    return Result(output, False, 0)


def _reply_in(output: str, call: _Call) -> Row:
    """For a line that has only the text which the agent was shown."""
    if output.startswith("User has approved"):
        return {"plan": text_in(call.given, "plan")}
    answered = output.startswith("User has answered")
    return {"answers": dict(re.findall(r'"([^"]+)"="([^"]*)"', output))} if answered else {}
