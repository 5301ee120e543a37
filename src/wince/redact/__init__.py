"""Takes secrets out of text before it is written or sent. docs/privacy.md says what is found and what is missed."""

import re

from wince.redact import labels, shapes

MASK = "[redacted]"


def spans(text: str) -> list[tuple[int, int]]:
    return [*shapes.spans(text), *labels.spans(text)]


def masked(text: str, places: list[tuple[int, int]]) -> str:
    """Places may overlap. Lines keep their numbers, by which trimmed results refer to them."""
    parts, done = list[str](), 0
    for start, end in sorted(places):
        if start > done or not parts:
            parts += [text[done:start], MASK]
        parts.append("\n" * text.count("\n", max(start, done), end))
        done = max(done, end)
    return "".join([*parts, text[done:]])


def redact(text: str) -> str:
    return masked(text, spans(text))


def printable(text: str) -> str:
    """Escape codes and direction overrides stay visible text in a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda found: ascii(found[0])[1:-1], text)
