"""The rules in the relay's own child, for when the daemon is not answering."""

import contextlib
import os
import signal
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from wince.service.relay import trusted_run_folder

_LIFE_SECONDS = 45
"""It may outlive the relay, to wait for a locked ledger."""


def stand_in(home: str, request: bytes, pipe: BinaryIO) -> None:
    signal.alarm(_LIFE_SECONDS)
    with _turn(home):
        from wince.ledger.rescue import is_busy
        from wince.models.loading import NoModel
        from wince.service.hook import answer
        from wince.service.standby import Standby

    standby = Standby(Path(home), NoModel("its daemon is not answering"), lasting=False)
    said = answer(request, standby, lambda _word, _text: None)
    with contextlib.suppress(OSError), pipe:  # the relay may have given up
        pipe.write(f"draft {said}\n".encode())
    while is_busy(standby.fault) and not standby.mend():  # a frozen daemon may hold the lock until it is replaced
        time.sleep(0.2)


@contextlib.contextmanager
def _turn(home: str) -> Iterator[None]:
    """Many sessions that loaded the rules at once would starve one another, and a daemon that is only busy."""
    with contextlib.ExitStack() as held:
        with contextlib.suppress(OSError):
            turns = os.open(f"{trusted_run_folder(home)}/turns", os.O_RDWR | os.O_CREAT, 0o600)
            held.callback(os.close, turns)
            os.lseek(turns, os.getpid() % max(1, (os.cpu_count() or 1) // 2), os.SEEK_SET)
            os.lockf(turns, os.F_LOCK, 1)
        yield
