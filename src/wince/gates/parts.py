"""Cuts a change into parts that a model can read whole."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wince.effects import meaning
from wince.effects.changes import Change
from wince.gates.written import Written

_STATEMENT, _DIFF = 120, 2_000
"""In characters. The local judge reads 64 tokens of a statement, the file's name included."""
_LINES_FOR_MEANINGS = 400


class Statement(NamedTuple):
    does: str
    words: str
    """What tells it from the other parts of the change."""
    is_bulk: bool = False
    """A stretch of a long change, in which the rules found nothing of note."""

    @property
    def text(self) -> str:
        return f"{self.does}{self.words}"


def statements(written: Written, name: str) -> Iterator[Statement]:
    """In the words that the local judge was trained on: what the edit means, and then all of its text."""
    if (change := written.change) is None:
        yield Statement("", written.statement)
        return
    is_new = not (written.path and written.path.exists())
    does = f"{'create' if is_new else 'edit'} {meaning.role_of(name, change.before, is_new)} {name}"
    removed, added = _differing(change)
    rest = range(_LINES_FOR_MEANINGS, len(added), _LINES_FOR_MEANINGS)
    blocks = [change, *(Change("", "\n".join(added[start : start + _LINES_FOR_MEANINGS])) for start in rest)]
    meanings = [one for block in blocks for one in meaning.of_change(name, block)]
    is_small = max(len(" ".join(lines)) for lines in (removed, added)) <= _STATEMENT
    for one in meanings:
        line = f"{'remove' if one.line in removed else 'add'} `{one.line[:_STATEMENT]}`"
        yield Statement(does, f", and {one.does}: {change.snippet([one.line]) if is_small or not one.line else line}")
    if is_small and not meanings:
        yield Statement(does, f": {change.snippet([])}".removesuffix(": "))
    elif not is_small:
        for verb, lines in (("add", added), ("remove", removed if len(removed) > len(added) else [])):
            yield from (Statement(f"{does}: {verb} ", f"`{part}`", True) for part in _packed(lines, _STATEMENT, " "))


def diffs(written: Written) -> list[str]:
    if written.change is None:
        return [written.statement]
    removed, added = _differing(written.change)
    lines = [*(f"- {line}" for line in removed), *(f"+ {line}" for line in added)]
    return list(_packed(lines, _DIFF, "\n")) or ["(no text changes)"]


def _differing(change: Change) -> tuple[list[str], list[str]]:
    """`Change` keeps only the start of a long line."""
    old, new = (
        [" ".join(line.split()) for line in text.splitlines() if re.search(r"\w", line)]
        for text in (change.before, change.after)
    )
    gone, come = Counter(old) - Counter(new), Counter(new) - Counter(old)
    return [line for line in dict.fromkeys(old) if line in gone], [line for line in dict.fromkeys(new) if line in come]


def _packed(lines: Iterable[str], size: int, between: str) -> Iterator[str]:
    part = ""
    for piece in (piece for line in lines for piece in (textwrap.wrap(line, size) if len(line) > size else [line])):
        if part and len(part) + len(piece) >= size:
            yield part
            part = ""
        part = f"{part}{between}{piece}" if part else piece
    if part:
        yield part
