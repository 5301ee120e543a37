"""The daemon: holds the model, answers relays on an owner-only socket, and exits when idle.

It listens before it imports anything heavy, so that the relay which started it is not kept waiting.
"""

import contextlib
import json
import os
import socket
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from wince import __version__
from wince.service.relay import MAX_PAYLOAD, run_folder, socket_name
from wince.service.tenure import LEASE_SECONDS, STARTING_LEASE_SECONDS, Tenure, own_folder
from wince.storage import private_folder

MODEL_REQUEST = b"model "
"""How a request of `shared_models` begins."""
_TICK_SECONDS = 0.5
_STUCK_SECONDS = 60
"""A request that takes this long holds a lock for good. The next call starts a new daemon."""
_UNBOUNDED = float("inf")
"""In place of the start of a request that has no deadline: it waits for a person, or may load a model."""


class Daemon:
    def __init__(self, home: Path, listener: socket.socket, tenure: Tenure) -> None:
        from wince.models.loading import ModelLoader

        self._name = socket_name()
        self._socket_id = _inode(self._name)
        self._models = ModelLoader(home)
        from wince import config
        from wince.service import hook
        from wince.service.standby import Standby

        self._listener, self._tenure, self._answer = listener, tenure, hook.answer
        self._standby = Standby(home, self._models)
        self._idle_seconds = 60 * config.load(home, {**os.environ, "WINCE_HOME": str(home)}).idle_minutes
        self._last_request = time.monotonic()
        self._under_way: dict[socket.socket, float] = {}

    def serve(self) -> None:
        accepting = threading.Thread(target=self._accept, daemon=True)
        accepting.start()
        while accepting.is_alive() and self._is_wanted():
            self._renew()
            accepting.join(_TICK_SECONDS)
            self._standby.mend()
        if _inode(self._name) == self._socket_id:
            os.unlink(self._name)

    def _is_wanted(self) -> bool:
        now, under_way = time.monotonic(), list(self._under_way.values())
        is_idle = not under_way and now - self._last_request > self._idle_seconds
        is_stuck = now - min(under_way, default=now) > _STUCK_SECONDS
        return not is_idle and not is_stuck and _inode(self._name) == self._socket_id and self._is_installed()

    def _is_installed(self) -> bool:
        """Once its files are replaced or moved, what it has yet to import would not fit what it has."""
        try:
            return socket_name() == self._name
        except OSError:
            return False

    def _renew(self) -> None:
        may_be_loading = self._models.is_loading or _UNBOUNDED in list(self._under_way.values())
        self._tenure.renew(STARTING_LEASE_SECONDS if may_be_loading else LEASE_SECONDS)

    def _accept(self) -> None:
        while True:
            connection, _ = self._listener.accept()
            self._last_request = self._under_way[connection] = time.monotonic()
            threading.Thread(target=self._attend, args=(connection,), daemon=True).start()

    def _attend(self, connection: socket.socket) -> None:
        from wince.service.log import log_fault

        def send(word: str, text: str) -> None:
            if word == "hold":
                self._under_way[connection] = _UNBOUNDED
            with contextlib.suppress(OSError):  # the relay may have given up
                connection.sendall(f"{word} {text}\n".encode())

        with connection:
            try:
                connection.settimeout(5)
                with connection.makefile("rb") as stream:
                    request = stream.read(2 * MAX_PAYLOAD)
                if request.startswith(MODEL_REQUEST):
                    self._under_way[connection] = _UNBOUNDED
                if said := self._reply(request, send):
                    send("final", said)
            except Exception as error:  # the relay sees no answer, and falls back on the rules
                log_fault(error)
                send("known", "")
            finally:
                del self._under_way[connection]

    def _reply(self, request: bytes, send: Callable[[str, str], None]) -> str:
        if request.startswith(MODEL_REQUEST):
            from wince.service import shared_models

            return shared_models.answer(request, send)
        return self._status() if request == b"status" else self._answer(request, self._standby, send)

    def _status(self) -> str:
        loaded = self._models.wait() is not None
        self._renew()
        return json.dumps(
            {"pid": os.getpid(), "version": __version__, "model": loaded, "problem": self._models.problem}
        )


def _inode(name: str) -> int | None:
    try:
        return os.stat(name).st_ino
    except OSError:
        return None


def main(home: Path) -> None:
    os.umask(0o077)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # numpy only gets tiny products, and its idle threads spin
    with contextlib.suppress(OSError):  # it may be read-only
        private_folder(home)
    os.chdir(own_folder(run_folder(str(home))))
    name = socket_name()
    if not (tenure := Tenure(Path(f"{name}.pid"))).take():
        return
    with socket.socket(socket.AF_UNIX) as listener:
        Path(name).unlink(missing_ok=True)
        listener.bind(name)
        listener.listen(128)
        from wince.service.log import log_fault, start_log

        start_log(home)
        try:
            Daemon(home, listener, tenure).serve()
        except Exception as error:
            log_fault(error)
            os._exit(1)
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
