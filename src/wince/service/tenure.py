"""Which process is the daemon: the one that holds the lock on its pid file.

The file's time of modification is a lease, which lies in the future for as long as the daemon keeps renewing it. A
newcomer leaves as soon as it sees a renewal, and replaces a holder whose lease has run out. Renewing needs no space.
"""

import contextlib
import fcntl
import os
import signal
import time
from pathlib import Path

from wince.storage import private_folder

LEASE_SECONDS, STARTING_LEASE_SECONDS = 3, 20
"""Loading the model keeps every other thread from running."""
_WATCH_SECONDS = 1.2
"""After the machine has slept, a sound daemon needs a moment to renew."""


def own_folder(path: str) -> Path:
    """It may lie in a shared temporary folder, where someone else could have made it first."""
    Path(path).mkdir(0o700, exist_ok=True)
    if os.lstat(path).st_uid != os.geteuid():
        raise PermissionError(f"{path} is not yours alone")
    return private_folder(Path(path))


class Tenure:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._lock = os.open(file, os.O_RDWR | os.O_CREAT, 0o600)

    def take(self) -> bool:
        holder, lease, since = self._holder(), os.fstat(self._lock).st_mtime, time.monotonic()
        while not self._try_lock():
            watched = time.monotonic() - since
            if os.fstat(self._lock).st_mtime != lease or watched > STARTING_LEASE_SECONDS + _WATCH_SECONDS:
                return False
            if watched > _WATCH_SECONDS and lease < time.time():
                return self._take_from(holder)
            time.sleep(0.02)
        self._sign()
        return True

    def renew(self, seconds: float) -> None:
        with contextlib.suppress(OSError):
            os.utime(self._lock, (time.time() + seconds,) * 2)

    def _take_from(self, holder: int | None) -> bool:
        """One that cannot be killed loses its file, and leaves if it ever wakes and finds its socket gone."""
        self.renew(STARTING_LEASE_SECONDS)  # which sends other newcomers away
        if holder:
            with contextlib.suppress(OSError):
                os.kill(holder, signal.SIGKILL)
        until = time.monotonic() + _WATCH_SECONDS
        while not self._try_lock():
            if time.monotonic() > until:
                if self._holder() != holder:
                    return False
                self._file.unlink(missing_ok=True)
                self._lock = os.open(self._file, os.O_RDWR | os.O_CREAT, 0o600)
                return self.take()
            time.sleep(0.02)
        self._sign()
        return True

    def _holder(self) -> int | None:
        text = os.pread(self._lock, 20, 0)
        return int(text) if text.endswith(b"\n") and text.strip().isdigit() else None

    def _try_lock(self) -> bool:
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def _sign(self) -> None:
        os.ftruncate(self._lock, 0)
        with contextlib.suppress(OSError):  # a full disk
            os.pwrite(self._lock, b"%d\n" % os.getpid(), 0)
        self.renew(STARTING_LEASE_SECONDS)
