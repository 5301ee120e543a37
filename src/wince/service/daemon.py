"""The daemon: holds the model, answers relays on an owner-only socket, and exits when idle.

It listens before it imports anything heavy, so that the relay which started it is not kept waiting.
"""

import contextlib
import fcntl
import json
import logging
import os
import socket
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO

from wince import __version__
from wince.models.loading import ModelLoader
from wince.service.relay import MAX_PAYLOAD, socket_name
from wince.storage import private_folder

MODEL_REQUEST = b"model "
"""How a request of `shared_models` begins."""
_TICK_SECONDS = 0.5
_LOCK_SECONDS = 0.5
_MAX_LOG_BYTES = 1_000_000
log = logging.getLogger("wince")


class Daemon:
    def __init__(self, home: Path, listener: socket.socket) -> None:
        self._models = ModelLoader(home)
        from wince import config
        from wince.engine import Engine
        from wince.service import hook

        self._listener, self._answer = listener, hook.answer
        self._engine = Engine(hook.open_ledger(home), self._models, home)
        self._idle_seconds = 60 * config.load(home, {**os.environ, "WINCE_HOME": str(home)}).idle_minutes
        self._last_request = time.monotonic()

    def serve(self) -> None:
        self._listener.settimeout(_TICK_SECONDS)
        name = socket_name()
        while time.monotonic() - self._last_request < self._idle_seconds:
            try:
                connection, _ = self._listener.accept()
            except TimeoutError:
                if not os.path.exists(name):
                    return
                continue
            self._last_request = time.monotonic()
            threading.Thread(target=self._attend, args=(connection,), daemon=True).start()

    def _attend(self, connection: socket.socket) -> None:
        def send(word: str, text: str) -> None:
            with contextlib.suppress(OSError):  # the relay may have given up
                connection.sendall(f"{word} {text}\n".encode())

        with connection:
            try:
                connection.settimeout(5)
                with connection.makefile("rb") as stream:
                    request = stream.read(2 * MAX_PAYLOAD)
                send("final", self._reply(request, send))
            except Exception as error:  # the relay sees no answer, and falls back on the rules
                log.error("%s", _trace(error))

    def _reply(self, request: bytes, send: Callable[[str, str], None]) -> str:
        if request.startswith(MODEL_REQUEST):
            from wince.service import shared_models

            return shared_models.answer(request, send)
        return self._status() if request == b"status" else self._answer(request, self._engine, send)

    def _status(self) -> str:
        loaded = self._models.wait() is not None
        return json.dumps(
            {"pid": os.getpid(), "version": __version__, "model": loaded, "problem": self._models.problem}
        )


def _trace(error: Exception) -> str:
    import traceback

    from wince.redact import redact

    return redact("".join(traceback.format_exception(error, limit=-8)))


def _take(lock: IO[str]) -> bool:
    """A daemon that is just exiting gets a moment to let go."""
    until = time.monotonic() + _LOCK_SECONDS
    while time.monotonic() < until:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        except BlockingIOError:
            time.sleep(0.02)
    return False


def main(home: Path) -> None:
    os.umask(0o077)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # numpy only gets tiny products, and its idle threads spin
    os.chdir(private_folder(private_folder(home) / "run"))
    name = socket_name()
    with open(f"{name}.pid", "a") as lock, socket.socket(socket.AF_UNIX) as listener:
        if not _take(lock):
            return
        lock.truncate(0)
        print(os.getpid(), file=lock, flush=True)
        Path(name).unlink(missing_ok=True)
        listener.bind(name)
        listener.listen(128)
        file = home / "daemon.log"
        mode = "w" if file.exists() and file.stat().st_size > _MAX_LOG_BYTES else "a"
        logging.basicConfig(filename=file, filemode=mode, format="%(asctime)s %(message)s")
        try:
            Daemon(home, listener).serve()
        except Exception as error:
            log.error("%s", _trace(error))
        Path(name).unlink(missing_ok=True)
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
