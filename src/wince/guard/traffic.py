"""Sessions share one model. Readings that run together all end late, so they take turns."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_CROWD = 3


class Traffic:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._present: set[int] = set()

    @property
    def is_heavy(self) -> bool:
        return len(self._present) >= _CROWD

    @contextmanager
    def turn(self, latest: float) -> Iterator[None]:
        """Raises TimeoutError if it cannot start by then, on the monotonic clock."""
        self._present.add(threading.get_ident())
        try:
            patience = min(latest - time.monotonic(), threading.TIMEOUT_MAX)
            if patience < 0 or not self._lock.acquire(timeout=patience):
                raise TimeoutError
            try:
                yield
            finally:
                self._lock.release()
        finally:
            self._present.discard(threading.get_ident())


TRAFFIC = Traffic()
