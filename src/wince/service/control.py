"""Starts, stops and questions the daemon."""

import contextlib
import fcntl
import json
import os
import signal
import socket
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from wince.service.relay import daemon_command, socket_name
from wince.storage import WinceError

_START_SECONDS = 20


@dataclass(frozen=True)
class Status:
    pid: int
    version: str
    model: bool
    problem: str


def status(home: Path, patience: float = 5) -> Status | None:
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(patience)
            with contextlib.chdir(home / "run"):
                connection.connect(socket_name())
            connection.sendall(b"status")
            connection.shutdown(socket.SHUT_WR)
            with connection.makefile() as stream:
                return Status(**json.loads(stream.readline().removeprefix("final ")))
    except (OSError, ValueError):
        return None


def start(home: Path) -> Status:
    """A daemon that is frozen or has no model is replaced."""
    running = status(home)
    if running and running.model:
        return running
    stop(home, socket_name())
    arguments, environment = daemon_command(str(home), dict(os.environb))
    quiet = subprocess.DEVNULL
    subprocess.Popen(arguments, env=environment, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
    until = time.monotonic() + _START_SECONDS
    while time.monotonic() < until:
        if running := status(home, _START_SECONDS):
            return running
        time.sleep(0.05)
    raise WinceError(f"the daemon did not start. See {home / 'daemon.log'}, and check that {home} can be written")


def stop(home: Path, name: str = "*") -> bool:
    """Every version's, by default. Killing works on a frozen daemon too, and all that matters is in the ledger."""
    stopped = False
    for file in (home / "run").glob(f"{name}.pid"):
        with file.open() as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:  # only a held lock shows that the id still belongs to a daemon
                with contextlib.suppress(ProcessLookupError, ValueError):
                    os.kill(int(lock.read()), signal.SIGKILL)
                    fcntl.flock(lock, fcntl.LOCK_SH)
                    stopped = True
            file.with_suffix("").unlink(missing_ok=True)
    return stopped
