"""Decides whether a result is trimmed, and how hard."""

import logging
from collections.abc import Iterator, Sequence

from wince.context.archive import ID_LENGTH, Archive
from wince.context.trimming import lines as reading
from wince.context.trimming.folding import folded
from wince.context.trimming.lines import ROUTINE, Kind, Line
from wince.context.trimming.rendering import rendered
from wince.context.trimming.selection import Limits, blocks
from wince.context.trimming.wanted import Wanted, wanted
from wince.events import CallFinished

USUAL = Limits(head=6, tail=10, unusual=15, indented=24, beside=3, excerpts=10, width=400)
HARD = Limits(head=3, tail=5, unusual=6, indented=10, beside=2, excerpts=3, width=200)
_LAST_RESORT = Limits(head=1, tail=2, unusual=0, indented=2, beside=0, excerpts=0, width=120)
_OVERSIZED, _FAR_OVERSIZED = 2_000, 10_000
"""In characters, and half as many when trimming hard. Past the second, lines that may be data are dropped too."""
_LARGEST = 2_000_000
"""Hosts cut their results well before this."""
_MORE_OF_DATA = 3
_WORTHWHILE = 0.85
_FOOTER = "\n[Wince trimmed this output. For all of it, or --lines A-B, or --grep PATTERN: `wince show {}`]"


def trimmed(result: CallFinished, archive: Archive, hard: bool) -> str | None:
    """None if it is best left as it is."""
    output, size = result.output, len(result.output) * (2 if hard else 1)
    if not result.room or size < _OVERSIZED or len(output) > _LARGEST:
        return None
    asked = wanted(result.action, output)
    in_doubt = asked > Wanted.REPORT and size < _FAR_OVERSIZED
    if asked is Wanted.SOURCE or (asked is Wanted.DATA and in_doubt):
        return None

    lines = reading.read(output)
    room = min(result.room, int(len(output) * _WORTHWHILE)) - len(_FOOTER.format("0" * ID_LENGTH))
    for limits in _attempts(asked, hard, is_cramped=result.room < len(output) * _WORTHWHILE):
        if len(text := _shortened(lines, limits, in_doubt)) <= room:
            try:
                return text + _FOOTER.format(archive.keep(output))
            except OSError as error:
                logging.getLogger("wince").warning("the archive cannot be written, so nothing is trimmed: %s", error)
                return None
    return None


def _attempts(asked: Wanted, hard: bool, is_cramped: bool) -> Iterator[Limits]:
    """Where the host would show only the start, a terse account of all the trouble is better than that."""
    limits = HARD if hard else USUAL
    if asked is Wanted.DATA:
        yield limits._replace(head=limits.head * _MORE_OF_DATA)
    else:
        yield limits
    if is_cramped:
        yield from (_LAST_RESORT,) if hard else (HARD, _LAST_RESORT)


def _shortened(lines: Sequence[Line], limits: Limits, in_doubt: bool) -> str:
    trouble, others = blocks(lines, limits)
    if in_doubt:
        others |= {place for place, line in enumerate(lines) if line.kind not in (*ROUTINE, Kind.BLANK)} - trouble
    dropped, again = folded(lines, trouble, limits.excerpts)
    ends = {min(others, default=0), max(others, default=0)}
    return rendered(lines, ((trouble | others) - dropped) | ends, again, None if in_doubt else limits.width)
