"""Answers one request from the relay, in the daemon or, when that is down, in the relay's own process."""

import json
import logging
import os
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from wince import config
from wince.engine import Engine
from wince.events import Verdict, merged
from wince.hosts import dialects, wire
from wince.ledger.store import Ledger
from wince.models.loading import NoModel
from wince.service.relay import MAX_PAYLOAD
from wince.storage import WinceError, data_home

_REPLY_MARGIN = 0.16
"""The engine stops this long before the deadline, to leave the relay time to answer and exit."""
LEDGER_FAULTS = (sqlite3.Error, OSError, WinceError)
log = logging.getLogger("wince")
Send = Callable[[str, str], None]


def _parse(request: bytes) -> tuple[dict[str, str], dict[str, Any]]:
    header, _, body = request.partition(b"\n")
    environment = dict(os.fsdecode(pair).partition("=")[::2] for pair in header.split(b"\0"))
    if len(body) > MAX_PAYLOAD:
        # What is left of a payload that was cut short still names its event.
        is_call = b'"PreToolUse"' in body[:4000]
        return environment, {"hook_event_name": "PreToolUse", "wince_oversized": True} if is_call else {}
    try:
        payload = json.loads(body.decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        payload = None
    return environment, payload if isinstance(payload, dict) else {}


def answer(request: bytes, engine: Engine, send: Send) -> str:
    environment, payload = _parse(request)
    dialect = dialects.of(payload, environment)
    origin = dialect.origin_of(payload, environment)
    settings = config.load(origin.project, environment)
    send("wait", str(settings.deadline))
    spent = min(max(time.time() - float(environment.get("STARTED") or time.time()), 0), settings.deadline)
    deadline = time.monotonic() - spent + settings.deadline - _REPLY_MARGIN
    if dialect is wire and (found := wire.consulted(payload, origin, engine, settings, deadline)) is not None:
        return json.dumps(found)

    def rendered(verdict: Verdict) -> str:
        return json.dumps(dialect.reply_to(verdict, payload))

    verdicts = []
    for event in dialect.events_of(payload, origin):
        try:
            verdicts.append(engine.handle(event, settings, deadline, lambda draft: send("draft", rendered(draft))))
        except LEDGER_FAULTS as error:
            log.warning("the ledger failed: %s", error)
            forgetful = Engine(Ledger(), NoModel(""), data_home(environment))
            verdicts.append(forgetful.handle(event, settings, deadline))
    return rendered(merged(*verdicts))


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
