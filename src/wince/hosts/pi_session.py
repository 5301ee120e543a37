"""A pi session as events. Its lines form a tree, of which only the branch that was kept is read."""

import sqlite3
from contextlib import closing
from pathlib import Path

from wince.events import (
    Action,
    AgentSpoke,
    CallFinished,
    Origin,
    SessionStarted,
    Shell,
    UserSpoke,
)
from wince.hosts.calls import proposal
from wince.hosts.fields import Row, mapping_in, objects_in, text_in
from wince.hosts.pi_calls import action_of, own_words
from wince.hosts.transcript import Happening, Identity, rows

_BOOKKEEPING = frozenset(
    """session custom custom_message model_change thinking_level_change context_edit branch_summary label session_info
    usage""".split()
)
_KNOWN = _BOOKKEEPING | {"message", "compaction"}
_OTHER_ROLES = ("system", "bashExecution", "custom", "branchSummary", "compactionSummary")
_MOST_WAITING = 200


def _abandoned(path: Path) -> bytearray:
    """For each line, whether it is off the path from the last entry back to the first."""
    off = bytearray()
    with closing(sqlite3.connect("")) as tree:  # a temporary file, so that memory does not grow with the session
        tree.execute("CREATE TABLE entries (line INTEGER PRIMARY KEY, id, parent)")
        tree.execute("CREATE INDEX by_id ON entries (id)")
        line = 0
        for number, row in rows(path):
            off += bytes(number + 1 - len(off))
            if row and row.get("type") != "session" and "parentId" in row:
                tree.execute(
                    "INSERT INTO entries VALUES (?, ?, ?)", (number, text_in(row, "id"), text_in(row, "parentId"))
                )
                off[number] = 1
                line = number if text_in(row, "type") in _KNOWN else line
        # Where a parent's line is torn, the line before stands in for it.
        parent = (
            "SELECT coalesce((SELECT max(line) FROM entries WHERE id = child.parent AND line < child.line),"
            " (SELECT max(line) FROM entries WHERE line < child.line AND child.parent != ''))"
            " FROM entries child WHERE line = ?"
        )
        while line:
            off[line] = 0
            (line,) = tree.execute(parent, (line,)).fetchone()
    return off


class PiSession:
    def __init__(self, path: Path, origin: Origin) -> None:
        self._origin, self._abandoned = origin, _abandoned(path)
        self._waiting: dict[str, tuple[str, Action | None]] = {}

    @staticmethod
    def identify(row: Row) -> Identity | None:
        match row:
            case {"type": "session", "id": str(), "cwd": str()}:
                return Identity(text_in(row, "id"), text_in(row, "cwd"))
            case {"type": "message", "parentId": _, "message": {"role": str()}}:
                return Identity()
        return None

    def read(self, row: Row, number: int) -> list[Happening] | None:
        kind, message = text_in(row, "type"), mapping_in(row, "message")
        if kind not in _KNOWN:
            return None
        # A session that is still running may have grown since its tree was read.
        if kind in _BOOKKEEPING or number >= len(self._abandoned) or self._abandoned[number]:
            return []
        if kind == "compaction":
            return [SessionStarted(self._origin, compacted=True)]
        match message.get("role"):
            case "user":
                text = own_words(text_in(message, "content"))
                return [UserSpoke(self._origin, text)] if text else []
            case "assistant":
                return [] if message.get("stopReason") in ("error", "aborted") else self._assistant(message)
            case "toolResult":
                return self._result(message)
        return [] if message.get("role") in _OTHER_ROLES else None

    def finish(self) -> list[Happening]:
        scripts = [call_id for call_id, (tool, _) in self._waiting.items() if tool == "codemode"]
        return [proposal(self._origin, call_id, "codemode", None, {}) for call_id in scripts]

    def _assistant(self, message: Row) -> list[Happening]:
        words = text_in(message, "content")
        events: list[Happening] = [AgentSpoke(self._origin, words)] if words else []
        for block in objects_in(message, "content"):
            if block.get("type") == "toolCall":
                call_id, tool, given = text_in(block, "id"), text_in(block, "name"), mapping_in(block, "arguments")
                self._waiting[call_id] = (tool, action := action_of(tool, given))
                if len(self._waiting) > _MOST_WAITING:
                    del self._waiting[next(iter(self._waiting))]
                if tool != "codemode":  # a script counts as the calls that it made, which only its result lists
                    events.append(proposal(self._origin, call_id, tool, action, given))
        return events

    def _result(self, message: Row) -> list[Happening]:
        call_id, output = text_in(message, "toolCallId"), text_in(message, "content")
        if call_id not in self._waiting:
            return []
        (tool, action), failed = self._waiting.pop(call_id), message.get("isError") is True
        nested = objects_in(mapping_in(message, "nestedCalls"), "calls")
        events = [event for call in nested for event in self._nested(call, output if call is nested[-1] else "")]
        if tool == "codemode":
            if nested:
                return events
            events.append(proposal(self._origin, call_id, tool, None, {}))
        # Older versions time nothing, but a command that ran gives its exit code.
        if not failed or "durationMs" in message or "Command exited with code" in output[-100:]:
            room = len(output) if isinstance(action, Shell) else 0
            events.append(CallFinished(self._origin, call_id, tool, action, output, failed, room))
        return events

    def _nested(self, call: Row, output: str) -> list[Happening]:
        """The file has no results for these, so the last is given the script's."""
        call_id, tool, given = text_in(call, "id"), text_in(call, "name"), mapping_in(call, "arguments")
        action, failed = action_of(tool, given), call.get("status") != "ok"
        events: list[Happening] = [proposal(self._origin, call_id, tool, action, given)]
        if not failed or call.get("durationMs"):
            events.append(CallFinished(self._origin, call_id, tool, action, output, failed))
        return events
