"""Writes the lines that stay, and a count in place of each run that does not."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from wince.context.trimming.lines import Kind, Line, rules

_NAMES = {
    Kind.PASSED: "passed",
    Kind.PROGRESS: "progress lines",
    Kind.LOG: "routine log lines",
    Kind.LIBRARY: "library frames",
    Kind.FRAME: "repeated frames",
    Kind.ALARM: "repeated",
}
_SMALL_GAP, _MARKER_WIDTH = 6, 12
_WHOLE_ALARM, _AROUND_ALARM = 2_000, 150


def rendered(lines: Sequence[Line], kept: set[int], again: Mapping[int, int], width: int | None) -> str:
    """With no width, no line is cut."""
    parts: list[str] = []
    for is_kept, run in groupby(range(len(lines)), kept.__contains__):
        if not is_kept:
            parts += _gap(lines, list(run))
            continue
        for place in run:
            text = lines[place].text if width is None else _clipped(lines[place], width)
            parts.append(f"{text} [{again[place] + 1:,} times in all]" if again.get(place) else text)
    return "\n".join(parts)


def _gap(lines: Sequence[Line], places: Sequence[int]) -> list[str]:
    texts = [lines[place].text for place in places if lines[place].kind is not Kind.BLANK]
    if sum(map(len, texts)) <= _MARKER_WIDTH:
        return texts or [""]
    kinds = Counter(lines[place].kind for place in places)
    counts = ", ".join(f"{kinds[kind]:,} {name}" for kind, name in _NAMES.items() if kinds[kind])
    if len(texts) <= _SMALL_GAP:
        return [f"[… {counts}]" if counts else "[…]"]
    return [f"[… lines {places[0] + 1}-{places[-1] + 1}{': ' if counts else ''}{counts}]"]


def _clipped(line: Line, width: int) -> str:
    text = line.text
    if len(text) <= (_WHOLE_ALARM if line.kind is Kind.ALARM else width + _AROUND_ALARM):
        return text
    alarms = rules().alarms_in(text) if line.kind is Kind.ALARM else []
    spans = [(0, width * 2 // 3), *((at - _AROUND_ALARM, at + _AROUND_ALARM) for at in alarms)]
    return "".join(_pieces(text, sorted([*spans, (len(text) - width // 3, len(text))])))


def _pieces(text: str, spans: Sequence[tuple[int, int]]) -> Iterator[str]:
    reached = 0
    for start, end in spans:
        if start > reached + _AROUND_ALARM:
            yield f" [… {start - reached:,} characters] "
            reached = start
        yield text[reached:end]
        reached = max(reached, end)
