"""What is read of a prompt, and the cheap signs in it."""

import re

from wince.guard.passages import passages
from wince.redact import redact

_GAP = " … "
_GIST_BYTES = 900
"""Some 220 tokens of English. Bytes follow tokens across alphabets better than characters do."""
_LONGEST_SECRET = 10_000
_LONG_PROMPT = 6000
_CODE = re.compile(
    r"""(?x)`|\w\(\)|[a-z]_[a-z]|[a-z][A-Z][a-z]|\w/\w+[./]\w|\w\.(?:py|[jt]sx?|go|rs|rb|java|kt|c|h|cpp|cs|php|sql|sh)\b
    |(?i:\b(?:add|implement|fix|refactor|rename|re-?write|migrat\w+|debug\w*|edit|change|remove|replace|port|patch
    |upgrade|convert|code|function|method|class|module|script|endpoint|tests?|bug|query|schema|component)\b)"""
)
_BROAD = re.compile(
    r"""(?ix)\b(?:(?:whole|entire|across\ (?:the|our|all)|throughout\ (?:the|our))\ (?:\w+\ )?
    (?:code\ ?base|repo\w*|monorepo|project|system|app\w*|services)
    |(?:every|all(?:\ of)?(?:\ the|\ our)?)\ (?:\d+\ )?(?:file|module|package|service|caller|call\ site|endpoint)s?
    |everywhere)\b"""
)


def clipped(text: str, limit: int) -> str:
    """Both ends are kept, since people put their own words before and after a paste."""
    if len(text) <= limit:
        return text
    tail = limit // 3
    return text[: limit - tail - len(_GAP)] + _GAP + text[-tail:]


def for_hosted_model(prompt: str, limit: int) -> str:
    """Redacted before the cut, which could part a secret from the label that gives it away."""
    return clipped(redact(clipped(prompt, limit + 3 * _LONGEST_SECRET)), limit)


def gist(prompt: str, limit: int) -> str:
    """For a model that reads little: a short prompt whole, and the ends of a long one without its logs and code."""
    if len(prompt) <= limit and len(prompt.encode()) <= _GIST_BYTES:
        return prompt
    words = "\n".join(passages(prompt)) or prompt
    return clipped(words, min(limit, _GIST_BYTES * len(words) // len(words.encode())))


def needs_code(prompt: str) -> bool:
    return bool(_CODE.search(clipped(prompt, _LONG_PROMPT)))


def needs_long_context(prompt: str) -> bool:
    return len(prompt) > _LONG_PROMPT or bool(_BROAD.search(prompt))
