"""Which passages rule anything out. The model reads each once, when the prompt arrives, so that calls need not."""

import re
import time
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from wince.decision.stance import ANYTHING, StanceModel
from wince.guard.prospects import as_read
from wince.guard.session import fingerprint
from wince.ledger.store import Directive, Ledger, Mark

_SCOPE = "passages"
_READING_SECONDS = 0.1
_MOST_IN_MEMORY = 50_000
_PLAIN_BAN = re.compile(
    r"(?i)(^|[.,;:!] |\b(?:but|and|please|just) )(do not|don.?t|never)(?! (forget|worry|know|think|see|mind)\b) \w"
)
_SURELY = 0.9
_DOCUMENT_PASSAGES, _SKIMMED = 6, 0.15
"""A passage of a long plan or paste that has none of these signs is not read. Next to none of them is a rule."""
_SIGNS = re.compile(
    r"(?i)n['’]t\b|\b(dont|cant|no|not|never|nothing|none|only|always|keeps?|kept|leave|stays?|remains?|must|should"
    r"|without|alone|avoid|instead|rather|preserve|untouched|unchanged|off|scope|frozen|before|until|unless|stop|skip"
    r"|ignore|use|prefer|just)\b|[^\x00-\u00bf\u2000-\u2bff]"
)
_ENGLISH_OR_CODE = re.compile(r"(?i)\b(the|and|to|of|for|with|is|it|add)\b|[`/_]")
_key = lru_cache(_MOST_IN_MEMORY)(fingerprint)


@lru_cache(_MOST_IN_MEMORY)
def _may_restrict(passage: str) -> bool:
    """The signs are English words, so prose in another language is always read."""
    return bool(_SIGNS.search(passage)) or not _ENGLISH_OR_CODE.search(passage)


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

    def learn(self, directives: Sequence[Directive], model: StanceModel, deadline: float) -> None:
        """The likeliest go first. What a long prompt leaves unread waits for the next one."""
        lengths, unread = Counter(one.turn for one in directives), []
        for directive in directives:
            if self.chance(passage := as_read(directive)) not in (None, _SKIMMED) or passage in unread:
                continue
            if directive.turn and lengths[directive.turn] > _DOCUMENT_PASSAGES and not _may_restrict(passage):
                self._known[_key(passage)] = _SKIMMED
            else:
                unread.append(passage)
        for _, passage in sorted(zip(model.shortlist(unread, ANYTHING), unread, strict=True), reverse=True):
            if time.monotonic() + _READING_SECONDS > deadline:
                break
            # The model finds rules in any wording, but underrates the shortest and plainest.
            chance = max(model.restricts(passage), _SURELY if _PLAIN_BAN.search(passage) else 0)
            self._known[_key(passage)] = chance
            self._ledger.mark(_SCOPE, Mark.RESTRICTS, _key(passage), f"{chance:.4f}")
