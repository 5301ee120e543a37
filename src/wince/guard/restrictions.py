"""Which passages rule anything out. The model reads each once, when the prompt arrives, so that calls need not."""

import re
import time
from collections.abc import Sequence
from functools import lru_cache

from wince.decision.stance import ANYTHING, StanceModel
from wince.guard.session import fingerprint
from wince.ledger.store import Ledger, Mark

_SCOPE = "passages"
_READING_SECONDS = 0.1
_MOST_IN_MEMORY = 50_000
_PLAIN_BAN = re.compile(
    r"(?i)(^|[.,;:!] |\b(?:but|and|please|just) )(do not|don.?t|never)(?! (forget|worry|know|think|see|mind)\b) \w"
)
_SURELY = 0.9
_key = lru_cache(_MOST_IN_MEMORY)(fingerprint)


class Restrictions:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._known: dict[str, float | None] = {}

    def chance(self, passage: str) -> float | None:
        """None until the passage has been read."""
        key = _key(passage)
        if key not in self._known:
            if len(self._known) > _MOST_IN_MEMORY:
                self._known = {}
            stored = self._ledger.marked(_SCOPE, Mark.RESTRICTS, key)
            self._known[key] = None if stored is None else float(stored)
        return self._known.get(key)

    def learn(self, passages: Sequence[str], model: StanceModel, deadline: float) -> None:
        """The likeliest go first. What a long prompt leaves unread waits for the next one."""
        unread = [passage for passage in dict.fromkeys(passages) if self.chance(passage) is None]
        for _, passage in sorted(zip(model.shortlist(unread, ANYTHING), unread, strict=True), reverse=True):
            if time.monotonic() + _READING_SECONDS > deadline:
                break
            # The model finds rules in any wording, but underrates the shortest and plainest.
            chance = max(model.restricts(passage), _SURELY if _PLAIN_BAN.search(passage) else 0)
            self._known[_key(passage)] = chance
            self._ledger.mark(_SCOPE, Mark.RESTRICTS, _key(passage), f"{chance:.4f}")
