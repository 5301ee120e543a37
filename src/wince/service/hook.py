"""Answers one request from the relay, in the daemon or, when that is down, in the relay's own process."""

import json
import logging
import os
import re
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from wince import config
from wince.engine import Engine
from wince.events import Event, Verdict, merged
from wince.hosts import dialects, wire
from wince.ledger.store import Ledger
from wince.models.loading import NoModel
from wince.service.relay import EDGE, MAX_PAYLOAD
from wince.storage import WinceError, data_home

_REPLY_MARGIN = 0.16
"""The engine stops this long before the deadline, to leave the relay time to answer and exit."""
_FIELD = r'\s*"(\w+)"\s*:\s*("(?:[^"\\]|\\.)*"|[\w.-]+|\{[^{}]*\})\s*'
_LEADING, _TRAILING = re.compile(rf"\s*\{{(?:{_FIELD},)*"), re.compile(rf"(?:,{_FIELD})*\}}\s*$")
LEDGER_FAULTS = (sqlite3.Error, OSError, WinceError)
log = logging.getLogger("wince")
_T = TypeVar("_T")
Send = Callable[[str, str], None]


def _parse(request: bytes) -> tuple[dict[str, str], dict[str, Any]]:
    header, _, body = request.partition(b"\n")
    environment = dict(os.fsdecode(pair).partition("=")[::2] for pair in header.split(b"\0"))
    if len(body) > MAX_PAYLOAD:
        return environment, _oversized_call(body)
    try:
        payload = json.loads(body.decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        payload = None
    return environment, payload if isinstance(payload, dict) else {}


def _oversized_call(body: bytes) -> dict[str, Any]:
    """The outer fields at both ends of a payload that was cut short, if they show it to be a call."""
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


def answer(request: bytes, engine: Engine, send: Send) -> str:
    environment, payload = _parse(request)
    dialect = dialects.of(payload, environment)
    origin = dialect.origin_of(payload, environment)
    settings = config.load(origin.project, environment)
    send("wait", str(settings.deadline))
    spent = min(max(time.time() - float(environment.get("STARTED") or time.time()), 0), settings.deadline)
    deadline = time.monotonic() - spent + settings.deadline - _REPLY_MARGIN

    def despite_the_ledger(task: Callable[[Engine], _T]) -> _T:
        try:
            return task(engine)
        except LEDGER_FAULTS as error:
            log.warning("the ledger failed: %s", error)
            return task(Engine(Ledger(), NoModel(""), data_home(environment), archives=False))

    if dialect is wire:
        found = despite_the_ledger(lambda one: wire.consulted(payload, origin, one, settings, deadline))
        if found is not None:
            return json.dumps(found)

    def rendered(verdict: Verdict) -> str:
        return json.dumps(dialect.reply_to(verdict, payload))

    def draft(verdict: Verdict) -> None:
        send("draft", rendered(verdict))

    def handled(event: Event) -> Verdict:
        return despite_the_ledger(lambda one: one.handle(event, settings, deadline, draft))

    if settings.mode in ("off", "watch"):  # or the relay would stop a call that is read too late
        draft(Verdict())
    return rendered(merged(*map(handled, dialect.events_of(payload, origin))))


def open_ledger(home: Path) -> Ledger:
    """Judging goes on without a ledger. `wince doctor` says what is wrong with it."""
    try:
        return Ledger.open(home)
    except LEDGER_FAULTS as error:
        log.warning("the ledger cannot be opened: %s", error)
        return Ledger()


def answer_without_daemon(request: bytes) -> bytes:
    home = data_home(_parse(request.partition(b"\n")[0])[0])
    engine = Engine(open_ledger(home), NoModel("its daemon is not answering"), home)
    return answer(request, engine, lambda _word, _text: None).encode()
