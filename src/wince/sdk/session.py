"""`wince.Session`: what an agent loop tells Wince, and what it is told."""

import json
import logging
import os
import threading
import uuid
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from wince.config import load, project_folder
from wince.config.keys import LEVELS
from wince.events import Decision, Verdict
from wince.sdk import relayed
from wince.storage import WinceError, data_home

if TYPE_CHECKING:
    from wince.routing.route import Route

ToolKind = Literal["read", "write", "exec", "db"]
Arguments = Mapping[str, Any] | str
_OPEN_CALLS = 256
_EDGE_OF_OUTPUT = 20_000
"""The choice of a model reads only the two ends of a result."""
_FIRST_DEADLINE = "8"
"""For a session's first prompt, which may have to wait for the daemon to load its model."""
log = logging.getLogger("wince")


def check_options(kinds: Mapping[str, str] | None, level: str | None) -> None:
    for tool, kind in (kinds or {}).items():
        if kind not in get_args(ToolKind):
            raise WinceError(f"the tool {tool} has the kind {kind!r}. Use one of {', '.join(get_args(ToolKind))}")
    if level is not None and level not in LEVELS:
        raise WinceError(f"there is no level {level!r}. Use one of {', '.join(LEVELS)}")


class Session:
    """One conversation of an agent. Its methods block, may be called from any thread, and do not raise for a fault
    of Wince's. The same `name` resumes it, in any process. `agent` names a subagent, which shares its rules."""

    def __init__(
        self,
        name: str | None = None,
        *,
        project: str | os.PathLike[str] | None = None,
        kinds: Mapping[str, ToolKind] | None = None,
        level: str | None = None,
        agent: str = "",
    ) -> None:
        check_options(kinds, level)
        self.name, self.agent = name or uuid.uuid4().hex, agent
        self.project = Path(project).resolve() if project else project_folder()
        self._cwd = self.project if project else Path.cwd()
        if not self.project.is_dir():
            raise WinceError(f"the project {self.project} is not a folder. Name the one in which the tools work")
        self._kinds = dict(kinds or {})
        self._settings = {"WINCE_LEVEL": level} if level else {}
        self._lock = threading.Lock()
        self._open: OrderedDict[str, tuple[dict[str, Any], Verdict]] = OrderedDict()
        self._prompt = self._proposal = ""
        self._calls: list[dict[str, Any]] = []
        self._calls_seen = 0

    def user_said(self, text: str, earlier: Sequence[str] = ()) -> str:
        """Returns a reminder to put after the prompt, if any. `earlier` prompts count only in a new session."""
        if earlier:
            self._send("start", earlier_prompts=_plain(earlier))
        with self._lock:
            settings = {} if self._prompt else {"WINCE_DEADLINE": _FIRST_DEADLINE}
            self._prompt, self._calls, self._calls_seen = str(text), [], 0
            self._open.clear()
        return str(self._send("prompt", settings, text=str(text)).get("context") or "")

    def agent_said(self, text: str) -> None:
        """Its last words before the user speaks, which a short "yes" then agrees to."""
        self._proposal = str(text)
        self._send("said", text=self._proposal)

    def tools(self) -> list[dict[str, Any]]:
        """To offer beside the app's own: `wince_scope_lock` while that gate is on. Each has `name`, `description`
        and `parameters`. It need do nothing when called, since `check` decides."""
        from wince.gates.gates import tools_for

        return tools_for(load(self.project, {**os.environ, **self._settings}))

    def check(self, call_id: str, tool: str, arguments: Arguments) -> Verdict:
        """Before a call runs. Its `decision` is pass, note, ask or deny."""
        call = self._call(call_id, tool, arguments)
        # Frameworks come back to a call once the person has answered.
        if call_id and (known := self._open.get(call_id)) and known[0] == call and known[1].decision is Decision.ASK:
            return known[1]
        reply = self._send("call", **call)
        reason, notice, context = (reply.get(name) or "" for name in ("reason", "notice", "context"))
        verdict = Verdict(Decision(reply.get("decision", Decision.PASS)), reason, notice=notice, context=context)
        with self._lock:
            self._open[call_id] = call, verdict
            if len(self._open) > _OPEN_CALLS:
                self._open.popitem(last=False)
        return verdict

    def finished(self, call_id: str, tool: str, arguments: Arguments, output: object, failed: bool = False) -> str:
        """After a call ran. Returns the text for the model: trimmed if that helps, and with any note on the call."""
        text = as_text(output)
        result = self._call(call_id, tool, arguments)
        result.update(failed=bool(failed), output=_in_lines(text))
        reply = self._send("result", **result, replaceable=True)
        if len(whole := result["output"]) > 2 * _EDGE_OF_OUTPUT:
            result["output"] = whole[:_EDGE_OF_OUTPUT] + whole[-_EDGE_OF_OUTPUT:]
        with self._lock:
            self._calls.append(result)
            _, verdict = self._open.pop(call_id, (None, Verdict()))
        note = f"Wince: {verdict.reason}" if verdict.decision is Decision.NOTE else ""
        return "\n\n".join(filter(None, (reply.get("output") or text, note, verdict.context, reply.get("context"))))

    def refused(self, call_id: str, comment: str = "") -> None:
        """The person turned a call down. Their comment counts as their word."""
        with self._lock:
            self._open.pop(call_id, None)
        self._send("refused", call_id=str(call_id))
        if comment:
            self._send("prompt", text=str(comment), refusing=str(call_id))

    def collapse(self, outputs: Mapping[str, object]) -> dict[str, str]:
        """From the results in the history, by call id: one line for each of those that the model no longer needs."""
        texts = {str(call_id): _in_lines(as_text(output)) for call_id, output in outputs.items()}
        return dict(self._send("collapse", outputs=texts).get("replacements") or {}) if texts else {}

    def compacted(self) -> str:
        """After the app has summarised the history. Returns the rules and a recap, to put after the summary."""
        return str(self._send("start", compacted=True).get("context") or "")

    def route(self) -> "Route | None":
        """The effort and tier for the latest prompt. None at a level that changes nothing, or with no answer."""
        from wince.routing.route import Route

        found = self._send("route", text=self._prompt, proposal=self._proposal).get("route")
        return Route.from_wire(found) if found else None

    def step_is_routine(self) -> bool:
        """Before each request: whether a small model will do for it. Only ever true at level ultra."""
        with self._lock:
            calls, fresh = list(self._calls), len(self._calls) - self._calls_seen
            self._calls_seen = len(calls)
        # The engine routes only if some small model is named, and here the caller holds it.
        reply = self._send("step", {"WINCE_TIER_SMALL": "small"}, text=self._prompt, calls=calls, fresh=fresh)
        return reply.get("small") is True

    def _call(self, call_id: str, tool: str, arguments: Arguments) -> dict[str, Any]:
        given = _plain(arguments)
        if isinstance(given, str) and isinstance(parsed := _parsed(given), dict):
            given = parsed
        given = given if isinstance(given, dict) else {"input": given}
        return {"call_id": str(call_id), "tool": str(tool), "kind": self._kinds.get(tool, ""), "input": given}

    def _send(self, what: str, settings: Mapping[str, str] | None = None, **fields: Any) -> dict[str, Any]:
        origin = {"session": self.name, "agent": self.agent, "project": str(self.project), "cwd": str(self._cwd)}
        request = {"wince": 1, "host": "python", "type": what, **origin, **fields}
        reply = relayed.send(request, {**os.environ, **self._settings, **(settings or {})})
        if notice := reply.get("notice"):
            log.warning("%s", notice)
        return reply


def wince_show(id: str, lines: str | None = None, grep: str | None = None) -> str:
    """Does `wince show ID`: the whole of a result that was trimmed or collapsed. `lines` is a range such as 40-90,
    and `grep` a regular expression."""
    from wince.context.archive import Archive
    from wince.context.excerpt import excerpt

    try:
        return excerpt(Archive(data_home()).read(id), lines, grep)
    except (WinceError, OSError) as error:
        return f"Wince: {error}."


def as_text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    return value if isinstance(value, str) else json.dumps(_plain(value), ensure_ascii=False)


def _in_lines(text: str) -> str:
    """Trimming goes by lines, and `{"stdout": …}` holds all of them in one."""
    fields = _parsed(text) if text.startswith("{") and "\\n" in text else None
    if not isinstance(fields, dict):
        return text
    return "\n".join(
        f"{name}:\n{value}" if "\n" in str(value) else f"{name}: {value}" for name, value in fields.items()
    )


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _plain(value: object, depth: int = 12) -> Any:
    """What JSON can hold, whatever an app's tools take and give."""
    if value is None or isinstance(value, str | bool | int | float):
        return value
    if not depth:
        return "…"
    if isinstance(value, bytes):
        return as_text(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(item, depth - 1) for item in value]
    is_record = hasattr(value, "__dict__") and hasattr(value, "__dataclass_fields__") | hasattr(value, "model_dump")
    return _plain(vars(value), depth - 1) if is_record else str(value)
