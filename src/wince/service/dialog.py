"""How a hook that cannot ask reaches the session's MCP server, which can.

The hook waits for the answer, and only an explicit yes lets the call go on. So a server that is missing, dies or is
not answered leaves the call stopped. The hook sends `KEY REASON` and is sent an `Answer`.
"""

import contextlib
import socket
from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from pathlib import Path

from wince.events import Decision, Verdict
from wince.guard.session import fingerprint
from wince.service.relay import HOLD_SECONDS
from wince.storage import private_folder

ATTEND = "wince_attend"
"""The MCP server's unlisted tool, through which a hook tells it its session."""
HOOK_TIMEOUT = 600
"""In seconds, for the host's settings. Codex runs a call whose hook timed out, so the wait has to end well before."""
PATIENCE = HOLD_SECONDS - 20
_REFUSED = "The user refused it. Do not retry it in another form."
_SUFFIX = ".dialog"


class Answer(StrEnum):
    ALLOW = "Allow"
    DENY = "Deny"
    NOBODY = ""


def _name(session: str) -> str:
    """Relative to the run folder, since a socket's path has to be short."""
    return fingerprint(session) + _SUFFIX


def ask(home: Path, session: str, call_id: str, reason: str, will_wait: Callable[[], None]) -> Answer:
    if not is_attended(home, session):  # a daemon that runs in the spare folder must not leave it
        return Answer.NOBODY
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(PATIENCE)
            with contextlib.chdir(home / "run"):
                connection.connect(_name(session))
            will_wait()
            connection.sendall(f"{fingerprint(call_id, reason)} {reason}".encode(errors="replace"))
            connection.shutdown(socket.SHUT_WR)
            return Answer(connection.recv(16).decode())
    except (OSError, ValueError):
        return Answer.NOBODY


def settled(verdict: Verdict, answer: Answer) -> Verdict:
    if answer is Answer.ALLOW:
        return replace(verdict, decision=Decision.PASS)
    if answer is Answer.DENY:
        return replace(verdict, decision=Decision.DENY, reason=f"{verdict.reason} {_REFUSED}")
    return verdict


def is_attended(home: Path, session: str) -> bool:
    return (home / "run" / _name(session)).exists()


def listen(home: Path, session: str) -> socket.socket:
    """Takes the session over from any earlier server, and clears away the sockets of those that have gone."""
    with contextlib.chdir(private_folder(private_folder(home) / "run")):
        for path in Path().glob(f"*{_SUFFIX}"):
            if path.name == _name(session) or _is_abandoned(path):
                path.unlink(missing_ok=True)
        return socket.create_server(_name(session), family=socket.AF_UNIX)


def _is_abandoned(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(0.1)
        try:
            probe.connect(path.name)
        except OSError as error:
            return isinstance(error, ConnectionRefusedError)
    return False
