"""Chooses the lines that stay: both ends, each alarm with its block, and what stands out from the rest."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wince.context.trimming.lines import FRAMES, ROUTINE, Kind, Line
from wince.redact import redact

_WORD = re.compile(r"(?<![\w./\\-])[A-Za-z]{2,}(?![\w/\\-]|\.\w)")
_WORDS_WITHIN = 240
_RARE, _FREQUENT = 3, 8
_PROSE = (Kind.OTHER, Kind.LOG, Kind.PROGRESS)
_ANCHORS = (Kind.ALARM, Kind.NOTE, *FRAMES)
_CHARACTERS_A_LINE = 120


class Limits(NamedTuple):
    """In lines, but for the width."""

    head: int
    tail: int
    unusual: int
    indented: int
    """Of plain text under an alarm. Its diffs, excerpts and frames have no limit."""
    beside: int
    """Of plain text before an alarm, and level with it afterwards."""
    excerpts: int
    """Warnings of one sort that keep their source excerpt."""
    width: int


class _Vocabulary:
    """An output's own words tell its routine from its news, whatever tool wrote it."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._words = [
            frozenset(_WORD.findall(one.body, 0, _WORDS_WITHIN) or [""]) if one.kind in _PROSE else frozenset()
            for one in lines
        ]
        self._counts = Counter(word for words in self._words for word in words)
        # What comes with every failure is not routine, however many there are.
        self._frequent = max(_FREQUENT, sum(one.kind is Kind.ALARM for one in lines))

    def is_routine(self, place: int) -> bool:
        words = self._words[place]
        return bool(words) and 2 * sum(self._counts[word] > self._frequent for word in words) >= len(words)

    def novelty(self, place: int) -> float:
        """Above 1 for news. One rare word among common ones is only a name, unless it is shouted."""
        words = self._words[place]
        rare = [word for word in words if word and self._counts[word] <= _RARE]
        return len(rare) + len(rare) / len(words) - 0.49 + sum(map(str.isupper, rare)) if rare else 0


def blocks(lines: Sequence[Line], limits: Limits) -> tuple[set[int], set[int]]:
    """The places of alarms with all that belongs to them, and of the other lines that are worth showing."""
    vocabulary = _Vocabulary(lines)
    places = range(len(lines))
    kept = _after_alarms(lines, vocabulary, limits)
    for place in [place for place in kept if lines[place].kind in _ANCHORS]:
        kept.update(_lead_in(lines, place, vocabulary, limits))
    news = {
        place: novelty + 10 * (lines[place].kind is Kind.OTHER)
        for place in places
        if place not in kept and lines[place].kind is not Kind.PROGRESS and (novelty := vocabulary.novelty(place)) > 1
    }
    # A secret is always a rare word, and is no reason to show a line.
    rarest = (one for one in sorted(news, key=lambda place: -news[place]) if not _holds_secret(lines[one], limits))
    return kept, {
        *_first(lines, places, limits.head, limits),
        *_first(lines, reversed(places), limits.tail, limits),
        *_first(lines, rarest, limits.unusual, limits),
    }


def _holds_secret(line: Line, limits: Limits) -> bool:
    return redact(start := line.text[: limits.width]) != start


def _first(lines: Sequence[Line], places: Iterable[int], count: int, limits: Limits) -> Iterable[int]:
    characters = count * _CHARACTERS_A_LINE
    for place in places:
        if count <= 0 or characters <= 0:
            return
        if lines[place].kind is not Kind.BLANK:
            count, characters = count - 1, characters - min(len(lines[place].text), limits.width)
            yield place


def _after_alarms(lines: Sequence[Line], vocabulary: _Vocabulary, limits: Limits) -> set[int]:
    kept: set[int] = set()
    margin: int | None = None  # the indent of the block that is open
    indented = beside = 0
    for place, line in enumerate(lines):
        if line.kind in _ANCHORS:
            margin = line.indent if margin is None else min(margin, line.indent)
            indented, beside = limits.indented, limits.beside
        elif margin is None or line.kind is Kind.BLANK:
            continue
        elif line.kind in (Kind.DETAIL, Kind.EXCERPT):
            indented = limits.indented
        elif line.kind in (Kind.PASSED, Kind.QUIET):
            margin = None
            continue
        elif line.indent > margin:
            if indented <= 0 or (line.kind in ROUTINE and vocabulary.is_routine(place)):
                continue
            indented -= 1
        elif beside and line.kind is Kind.OTHER and not vocabulary.is_routine(place):
            beside -= 1
        else:
            margin = None
            continue
        kept.add(place)
    return kept


def _lead_in(lines: Sequence[Line], alarm: int, vocabulary: _Vocabulary, limits: Limits) -> Iterable[int]:
    """The heading that an alarm stands under, such as a file's name, and the source or message just before it."""
    spare = limits.beside
    for place in range(alarm - 1, max(alarm - 4 * limits.beside - 2, -1), -1):
        line = lines[place]
        if line.kind in _ANCHORS or line.kind in ROUTINE:
            return
        if line.kind is Kind.BLANK:
            continue
        if line.indent < lines[alarm].indent:
            yield place
            return
        if not spare or vocabulary.is_routine(place):
            return
        spare -= line.kind is Kind.OTHER
        yield place
