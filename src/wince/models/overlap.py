"""Words that two texts share."""

import re
from functools import lru_cache

_COMMON = frozenset(
    """the and for with that this from into file files edit run add new not you are all any can but its use has have was
    don becomes import src change make remove create read""".split()
)


@lru_cache(4096)
def stems(text: str) -> frozenset[str]:
    words = re.findall(r"[a-z]{3,}|\d{2,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return frozenset(word.removesuffix("s")[:5] for word in words if word not in _COMMON)


def shared_words(passage: str, statement: str) -> int:
    return len(stems(passage) & stems(statement))
