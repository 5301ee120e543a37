"""A Codex rollout as events.

A call is read from the item that reports it, since in code mode the model only wrote a script. A call with no item
was blocked, is still running, or is from an older Codex: it is read from what the model wrote.
"""

import os
import re
from collections import deque
from dataclasses import dataclass, replace
from pathlib import Path

from wince.events import AgentSpoke, CallFinished, CallRefused, Origin, Patch, SessionStarted, Shell
from wince.hosts import codex_calls
from wince.hosts.calls import proposal
from wince.hosts.codex_calls import Call
from wince.hosts.fields import Row, folder, mapping_in, object_in, text_in
from wince.hosts.transcript import Created, Happening, Identity

_KNOWN = ("session_meta", "event_msg", "response_item", "turn_context", "compacted")
_BOOKKEEPING = ("token_usage_record", "world_state", "inter_agent_communication_metadata")
_REQUESTS = ("function_call", "custom_tool_call", "local_shell_call")
_NOT_RUN = re.compile(r"(?s)(Script failed.*Script error:\n)?[^\n]{0,200}(blocked by PreToolUse hook|rejected by user)")
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)", re.MULTILINE)
_MOST_WAITING = 200


@dataclass
class _Request:
    """What the model asked for, until its output comes."""

    payload: Row
    unreported: list[Call]
    is_script: bool
    reported: bool = False


class CodexRollout:
    def __init__(self, path: Path, origin: Origin) -> None:
        self._origin, self._own_from = origin, 0
        self._waiting: dict[str, _Request] = {}
        # The item of a long command comes after the output that says it is still running.
        self._awaiting_items: deque[object] = deque(maxlen=_MOST_WAITING)

    @staticmethod
    def identify(row: Row) -> Identity | None:
        payload = mapping_in(row, "payload")
        if row.get("type") not in _KNOWN or not payload:
            return None
        if row["type"] != "session_meta":
            return Identity(cwd=text_in(payload, "cwd"))
        source = mapping_in(payload, "source")
        spawn = mapping_in(mapping_in(source, "subagent"), "thread_spawn")
        parent, own = text_in(payload, "parent_thread_id") or text_in(spawn, "parent_thread_id"), text_in(payload, "id")
        if not parent and "subagent" not in source:
            return Identity(own, text_in(payload, "cwd"))
        root = text_in(payload, "session_id")
        return Identity(root if root not in ("", own) else parent, text_in(payload, "cwd"), own or "subagent")

    def read(self, row: Row, number: int) -> list[Happening] | None:
        payload = mapping_in(row, "payload")
        kind = text_in(payload, "type")
        if row.get("type") not in _KNOWN or not payload:
            return [] if row.get("type") in _BOOKKEEPING else None
        if isinstance(ordinal := row.get("ordinal"), int) and ordinal < self._own_from:
            return []
        match row["type"]:
            # A subagent's file may start with a copy of its parent's history.
            case "session_meta" if isinstance(start := payload.get("subagent_history_start_ordinal"), int):
                self._own_from = start
            case "turn_context" if cwd := text_in(payload, "cwd"):
                self._origin = replace(self._origin, cwd=folder(cwd, self._origin.project))
            case "compacted":
                return [SessionStarted(self._origin, compacted=True)]
            case "event_msg" if kind == "item_completed":
                return self._item(mapping_in(payload, "item"))
            case "event_msg" if kind in ("user_message", "agent_message"):
                return self._words(text_in(payload, "message"), by_user=kind == "user_message")
            case "event_msg" if kind in ("task_complete", "turn_aborted"):
                return self.finish()
            case "response_item" if kind in _REQUESTS:
                return self._request(payload)
            case "response_item" if kind.endswith("_call_output"):
                return self._answer(text_in(payload, "call_id"), text_in(payload, "output"))
        return []

    def finish(self) -> list[Happening]:
        return [event for call_id in list(self._waiting) for event in self._answer(call_id, None)]

    def _words(self, text: str, by_user: bool) -> list[Happening]:
        """A subagent's task is its parent's writing, and the user never answers its replies."""
        if self._origin.agent or not text.strip():
            return []
        if not by_user:
            return [AgentSpoke(self._origin, text)]
        said = codex_calls.spoken(text, self._origin)
        return [*([] if all(one.in_reply_to for one in said) else self.finish()), *said]

    def _request(self, payload: Row) -> list[Happening]:
        call_id, is_script = text_in(payload, "call_id"), payload.get("name") == "exec"
        stale = self.finish() if call_id in self._waiting or len(self._waiting) > _MOST_WAITING else []
        calls = codex_calls.scripted(text_in(payload, "input")) if is_script else [codex_calls.requested(payload)]
        self._waiting[call_id] = _Request(payload, calls, is_script)
        return stale

    def _item(self, item: Row) -> list[Happening]:
        if item.get("type") in ("UserMessage", "AgentMessage"):
            return self._words(text_in(item, "content"), by_user=item["type"] == "UserMessage")
        if (found := codex_calls.recorded(item)) is None:
            return []
        (call, output), call_id = found, text_in(item, "id")
        direct = self._waiting.pop(call_id, None)
        scripts = [] if direct else [request for request in self._waiting.values() if request.is_script]
        spelt_out = any(_strike(call, script) for script in scripts)
        for key in (call_id, call.action):
            if not direct and not spelt_out and key in self._awaiting_items:
                self._awaiting_items.remove(key)
                return []
        for script in scripts:
            script.reported = True
        if item.get("status") == "declined":
            return [*self._events(call, call_id, None), CallRefused(self._origin, call_id)]
        failed = item.get("status") == "failed" or item.get("exit_code") not in (None, 0)
        # With its source gone, what stands at a move's destination today is what was moved there.
        changes = mapping_in(item, "changes")
        moves = [text_in(mapping_in(changes, path), "move_path") for path in changes if not os.path.lexists(path)]
        made = [Created(self._origin, path) for path in moves if path and not failed]
        return [*made, *self._events(call, call_id, output, failed, replaceable=not call_id.startswith("exec-"))]

    def _answer(self, call_id: str, output: str | None) -> list[Happening]:
        if (request := self._waiting.pop(call_id, None)) is None:
            return []
        ran = output is not None and not _NOT_RUN.match(output)
        if request.reported and (ran or not request.unreported):
            return []
        script = text_in(request.payload, "input")
        if not request.unreported and ran and re.search(r"tools\.(exec_command|apply_patch)", script):
            return []  # its items are still to come
        call = request.unreported[0] if request.unreported else Call("exec")
        if output is None or ran:
            self._awaiting_items.append(call.action if request.is_script else call_id)
        if output is None or not ran:
            return self._events(call, call_id, None)
        text, failed = _unwrapped(output)
        events = self._events(call, call_id, text, failed, replaceable=not request.is_script)
        if call.tool == "request_user_input":
            events += codex_calls.replies(
                codex_calls.arguments_of(request.payload), object_in(output) or {}, self._origin
            )
        return events

    def _events(
        self, call: Call, call_id: str, output: str | None, failed: bool = False, replaceable: bool = False
    ) -> list[Happening]:
        """With no output, the call never ran. Inside a script, Codex lets nothing replace an output."""
        origin = replace(self._origin, cwd=folder(call.cwd, self._origin.cwd)) if call.cwd else self._origin
        command = call.action.command if isinstance(call.action, Shell) else ""
        events: list[Happening] = [proposal(origin, call_id, call.tool, call.action, {"command": command})]
        if output is not None:
            room = len(output) if replaceable and command else 0
            events.append(CallFinished(origin, call_id, call.tool, call.action, output, failed, room))
        return events


def _strike(call: Call, script: _Request) -> bool:
    """Takes a reported call off a script's list. An item words a patch differently, so any patch will do."""
    for written in script.unreported:
        is_patch = isinstance(written.action, Patch) or (
            isinstance(written.action, Shell) and "*** Begin Patch" in written.action.command
        )
        if written.action == call.action or (is_patch and isinstance(call.action, Patch)):
            script.unreported.remove(written)
            return True
    return False


def _unwrapped(output: str) -> tuple[str, bool]:
    """The text under Codex's own heading, and whether the call failed."""
    if (wrapped := object_in(output)) and "metadata" in wrapped:
        return text_in(wrapped, "output"), mapping_in(wrapped, "metadata").get("exit_code") not in (None, 0)
    heading, found, text = output.partition("\nOutput:\n")
    code = _EXIT_CODE.search(heading) if found else None
    failed = output.startswith(("Script failed", "apply_patch verification failed")) or bool(code and code[1] != "0")
    return text if found else output, failed
