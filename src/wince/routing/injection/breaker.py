"""Stops asking a model that keeps failing, for a while."""

import time
from dataclasses import dataclass

from wince.ledger.store import Ledger, Mark

FAILURES, PAUSE_SECONDS = 3, 60


@dataclass(frozen=True)
class Breaker:
    """After the pause one text tries the model again. An answer closes the breaker; a failure starts a new pause."""

    ledger: Ledger
    session: str
    name: str

    def _state(self) -> tuple[int, float]:
        failures, when = (self.ledger.marked(self.session, Mark.STATE, self.name) or "0 0").split()
        return int(failures), float(when)

    @property
    def is_open(self) -> bool:
        failures, when = self._state()
        return failures >= FAILURES and 0 <= time.time() - when < PAUSE_SECONDS

    def failed(self) -> None:
        self.ledger.mark(self.session, Mark.STATE, self.name, f"{self._state()[0] + 1} {time.time()}")

    def answered(self) -> None:
        self.ledger.unmark(self.session, Mark.STATE, self.name)
