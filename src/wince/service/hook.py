"""Answers one request from the relay, in the daemon or, when that is down, in the relay's own process."""

import json
import os
import re
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from wince import config
from wince.engine import Engine
from wince.events import CallProposed, CallRefused, Event, UserSpoke, Verdict, merged
from wince.hosts import dialects, wire
from wince.service import dialog
from wince.service.relay import DEADLINE, EDGE, MAX_PAYLOAD
from wince.service.standby import Standby
from wince.storage import data_home

_REPLY_MARGIN = 0.16
"""The engine stops this long before the deadline, to leave the relay time to answer and exit."""
_FIELD = r'\s*"(\w+)"\s*:\s*("(?:[^"\\]|\\.)*"|[\w.-]+|\{[^{}]*\})\s*'
_LEADING, _TRAILING = re.compile(rf"\s*\{{(?:{_FIELD},)*"), re.compile(rf"(?:,{_FIELD})*\}}\s*$")
_T = TypeVar("_T")
Send = Callable[[str, str], None]


def _parse(request: bytes) -> tuple[dict[str, str], dict[str, Any]]:
    header, _, body = request.partition(b"\n")
    environment = dict(os.fsdecode(pair).partition("=")[::2] for pair in header.split(b"\0"))
    if len(body) > MAX_PAYLOAD:
        return environment, _unreadable_call(body)
    try:
        payload, _ = json.JSONDecoder(strict=False).raw_decode(body.decode("utf-8-sig", "replace").lstrip())
    except (ValueError, RecursionError):
        payload = _unreadable_call(body)
    return environment, payload if isinstance(payload, dict) else {}


def _unreadable_call(body: bytes) -> dict[str, Any]:
    """The outer fields at both ends of a payload that is cut short or broken, if they show it to be a call."""
    start, end = (part.decode("utf-8-sig", "replace") for part in (body[:EDGE], body[-EDGE:]))
    leading = _LEADING.match(start)
    trailing = _TRAILING.search(end)
    outer = f"{leading[0] if leading else ''}{trailing[0] if trailing else ''}"
    try:
        fields = {name: json.loads(value, strict=False) for name, value in re.findall(_FIELD, outer)}
    except ValueError:
        return {}
    is_call = fields.get("hook_event_name") == "PreToolUse" or ("wince" in fields and fields.get("type") == "call")
    return fields | {"wince_oversized": True} if is_call else {}


def answer(request: bytes, engines: Standby | Engine, send: Send) -> str:
    """Empty for a request that has been answered already."""
    environment, payload = _parse(request)
    dialect = dialects.of(payload, environment)
    origin = dialect.origin_of(payload, environment)
    settings = config.load(origin.project, environment)
    standby = engines if isinstance(engines, Standby) else None
    # Two daemons and the relay's child may all get a request. One that wakes after the relay has left stands back.
    stamp = environment.get("STARTED", "")
    unwarned = settings.deadline if "WINCE_DEADLINE" in environment else min(settings.deadline, DEADLINE)
    if standby and _age(stamp) > unwarned:
        calls = [event.call_id for event in dialect.events_of(payload, origin) if isinstance(event, CallProposed)]
        if standby.was_answered(origin.session, stamp, calls):
            send("known", "")
            return ""
    send("wait", str(settings.deadline))
    deadline = time.monotonic() - min(_age(stamp), settings.deadline) + settings.deadline - _REPLY_MARGIN

    def run(task: Callable[[Engine], _T]) -> _T:
        return engines.run(origin.session, task) if isinstance(engines, Standby) else task(engines)

    def rendered(verdict: Verdict) -> str:
        return json.dumps(dialect.reply_to(verdict, payload))

    def draft(verdict: Verdict) -> None:
        send("draft", rendered(verdict))

    def handled(event: Event) -> Verdict:
        verdict = run(lambda engine: engine.handle(event, settings, deadline, draft))
        if standby and not is_silent and isinstance(event, CallProposed | UserSpoke):
            notice = standby.notice(origin.session, verdict.notice, isinstance(event, CallProposed))
            return replace(verdict, notice=notice)
        return verdict

    if dialect is wire:
        found = run(lambda engine: wire.consulted(payload, origin, engine, settings, deadline))
        if found is not None:
            return json.dumps(found)
    if is_silent := settings.mode in ("off", "watch"):
        draft(Verdict())  # or the relay would stop a call that is read too late
    verdict = merged(*map(handled, events := dialect.events_of(payload, origin)))
    if standby and settings.mode != "off" and stamp and (not standby.lasting or _age(stamp) > unwarned - _REPLY_MARGIN):
        standby.note_answered(origin.session, stamp)
    is_awaited = time.monotonic() < deadline + _REPLY_MARGIN / 4 and (standby is None or standby.lasting)
    if verdict.approval_code and is_awaited:
        call_id = next(event.call_id for event in events if isinstance(event, CallProposed))
        hold = partial(send, "hold", rendered(verdict))
        reply = dialog.ask(data_home(environment), origin.session, call_id, verdict.reason, hold)
        if reply is dialog.Answer.DENY:
            handled(CallRefused(origin, call_id))
        verdict = dialog.settled(verdict, reply)
    return rendered(verdict)


def _age(stamp: str) -> float:
    try:
        return max(0, time.time() - float(stamp))
    except ValueError:
        return 0
