"""Cheap measures of how alike texts are, which choose what the model reads."""

import math
import re
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from wince.cache import Cache
from wince.models.overlap import stems

if TYPE_CHECKING:
    from wince.decision.conformal import Floats

_OPENING = 1000
"""Characters. The sentence encoder reads no more."""
_WORDS_WEIGH = 0.3
"""Beside the cosine. The encoder blurs the names of files and tools, which shared words catch."""
_vectors: "Cache[Floats]" = Cache(4096)


def jaccard(a: str, b: str) -> float:
    first, second = (set(re.findall(r"\w+", text.casefold())) for text in (a, b))
    return len(first & second) / (len(first | second) or 1)


def word_shares(items: Sequence[str], task: str, until: float = math.inf) -> list[float | None]:
    """How much of the task's wording each item has, rare words counting most. None for those reached too late."""
    wanted = stems(task)
    shared = [wanted & stems(item[:_OPENING]) for item in takewhile(lambda _: time.monotonic() < until, items)]
    counts = Counter(word for words in shared for word in words)
    rarity = {word: math.log(1 + len(shared) / count) for word, count in counts.items()}
    whole, unread = math.fsum(rarity.values()) or 1, [None] * (len(items) - len(shared))
    return [*(math.fsum(rarity[word] for word in words) / whole for words in shared), *unread]


def embed(home: Path, texts: Iterable[str], until: float = math.inf) -> "list[Floats | None]":
    """After `until`, only the vectors that are known already."""
    from wince.evidence.vectors import local_vector

    found = []
    for text in (whole[:_OPENING] for whole in texts):
        if (vector := _vectors.get(text)) is None and time.monotonic() < until:
            vector = _vectors.keep(text, local_vector(home, text))
        found.append(vector)
    return found


def with_meaning(
    home: Path, items: Sequence[str], shares: Sequence[float], task: str, until: float = math.inf
) -> list[float | None]:
    """None for the items that there was no time to read."""
    asked, *vectors = embed(home, [task, *items], until)
    return [
        None if asked is None or vector is None else float(vector @ asked) + _WORDS_WEIGH * share
        for vector, share in zip(vectors, shares, strict=True)
    ]
