"""Starts, stops and questions the daemon."""

import contextlib
import fcntl
import json
import os
import signal
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from wince.service.relay import daemon_command, socket_name, trusted_run_folder
from wince.storage import WinceError

_START_SECONDS, _RELEASE_TRIES = 20, 300
_LONGEST_SOCKET_PATH = 100


@dataclass(frozen=True)
class Status:
    pid: int
    version: str
    model: bool
    problem: str


def status(home: Path, patience: float = 5) -> Status | None:
    try:
        with _connect(home, patience) as connection:
            write_request(connection, b"status")
            with connection.makefile() as stream:
                return Status(**json.loads(stream.readline().removeprefix("final ")))
    except (OSError, ValueError, TypeError):
        return None


def start(home: Path) -> Status:
    """A daemon that is frozen or has no model is replaced, and those of other installations are stopped."""
    for file in _pid_files(home, "*"):
        if file.stem != socket_name():
            stop(home, file.stem)
            file.unlink(missing_ok=True)
    running = status(home)
    if running and running.model:
        return running
    stop(home, socket_name())
    _spawn(home)
    until = time.monotonic() + _START_SECONDS
    while time.monotonic() < until:
        if running := status(home, _START_SECONDS):
            return running
        time.sleep(0.05)
    raise WinceError(f"the daemon did not start. See {home / 'daemon.log'}, and check that {home} can be written")


def reach(home: Path, patience: float) -> socket.socket:
    """A connection to the daemon, which is started if none is listening."""
    until, started = time.monotonic() + patience, None
    while True:
        try:
            return _connect(home, patience)
        except OSError:
            if time.monotonic() > until or (started and started.poll()):
                raise
        started = started or _spawn(home)
        time.sleep(0.02)


def write_request(connection: socket.socket, request: bytes) -> None:
    connection.sendall(request)
    connection.shutdown(socket.SHUT_WR)


def _connect(home: Path, patience: float) -> socket.socket:
    """A socket's path has to be short, and changing folder would disturb other threads, so a long one gets a link."""
    path, connection = Path(trusted_run_folder(str(home)), socket_name()), socket.socket(socket.AF_UNIX)
    try:
        connection.settimeout(patience)
        if len(bytes(path)) <= _LONGEST_SOCKET_PATH:
            connection.connect(str(path))
        else:
            with tempfile.TemporaryDirectory(dir="/tmp") as short:
                Path(short, "link").symlink_to(path.absolute())
                connection.connect(f"{short}/link")
    except OSError:
        connection.close()
        raise
    return connection


def _spawn(home: Path) -> subprocess.Popen[bytes]:
    arguments, environment = daemon_command(str(home), dict(os.environb))
    quiet = subprocess.DEVNULL
    return subprocess.Popen(arguments, env=environment, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def stop(home: Path, name: str = "*") -> bool:
    """Every installation's, by default. Killing works on a frozen daemon too, and all that matters is in the ledger."""
    stopped = False
    for file in _pid_files(home, name):
        with file.open() as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:  # only a held lock shows that the id still belongs to a daemon
                stopped = True  # one that could not write its id leaves when its socket goes
                with contextlib.suppress(ProcessLookupError, ValueError):
                    os.kill(int(lock.read()), signal.SIGKILL)
                    _wait_for_release(lock)
            file.with_suffix("").unlink(missing_ok=True)
    return stopped


def _pid_files(home: Path, name: str) -> list[Path]:
    try:
        return list(Path(trusted_run_folder(str(home))).glob(f"{name}.pid"))
    except OSError:
        return []


def _wait_for_release(lock: IO[str]) -> None:
    """Not for ever: a hook may have started the next daemon already."""
    for _ in range(_RELEASE_TRIES):
        with contextlib.suppress(BlockingIOError):
            return fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        time.sleep(0.01)
