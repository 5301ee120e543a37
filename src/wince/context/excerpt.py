"""The part of an archived result that was asked for."""

import re

from wince.redact import printable
from wince.storage import WinceError

_RANGE = re.compile(r"(\d{0,12})(?:([-:,])(\d{0,12}))?")


def excerpt(text: str, lines: str | None, grep: str | None) -> str:
    numbered = list(enumerate(text.removesuffix("\n").split("\n"), 1))
    if lines is not None:
        numbered = numbered[_span(lines, len(numbered))]
    if grep is not None:
        pattern = _compiled(grep)
        numbered = [(number, f"{number}:{line}") for number, line in numbered if pattern.search(line.rstrip("\r"))]
        if not numbered:
            raise WinceError(f"no line matches {grep!r}. Try a shorter pattern, or start it with (?i) for either case")
    return "".join(
        printable(line.removesuffix("\r")) + ("\r\n" if line.endswith("\r") else "\n") for _, line in numbered
    )


def _span(text: str, total: int) -> slice:
    found = _RANGE.fullmatch(text.strip())
    if not found or not (found[1] or found[3]):
        raise WinceError(f"{text!r} is not a range of lines. Write it as 40-90, 40-, -90 or 40")
    first = int(found[1] or 1)
    last = int(found[3] or total) if found[2] else first
    if not 1 <= first <= min(last, total):
        raise WinceError(f"there are no lines {text}. Give a rising range within 1-{total}")
    return slice(first - 1, last)


def _compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except (re.error, OverflowError) as error:
        raise WinceError(f"{pattern!r} is not a regular expression ({error}). Put \\ before special signs") from None
