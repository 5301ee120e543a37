"""Takes out of the alarms' blocks what adds nothing: library frames, and what has been said already."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from wince.context.trimming.lines import FRAMES, Kind, Line

_WARNING = re.compile(r"(?i)^(?!.*\b(?:error|fail\w*)[:\] ])(?:.*(?:warn(?:ing)?\b|deprecat)|[A-Z]{1,5}\d{3,4}\b)")
_IN_ASSERTION = re.compile(r"(?:E|>)(?: |$)")
_PARTICULARS = re.compile(r"[`'‘\"][^`'’\"]*[`'’\"]|\S*[\d_/]\S*")
_SORTED_BY = 200
_LONG_BLOCK, _RECURSIONS = 4, 2


def folded(lines: Sequence[Line], kept: set[int], excerpts: int) -> tuple[set[int], Counter[int]]:
    """The places to drop, and how many more times each alarm came than it is shown."""
    dropped: set[int] = set()
    for stack in _stacks(lines, kept):
        dropped.update(_needless_frames(lines, stack))

    again: Counter[int] = Counter()
    sorts: Counter[str] = Counter()
    first: dict[tuple[str, ...], int] = {}
    for block in _blocks(lines, kept):
        head, *rest = block
        line = lines[head]
        if _IN_ASSERTION.match(line.body):
            continue
        earlier = first.setdefault(tuple(lines[place].text for place in block), head)
        is_warning = bool(_WARNING.match(line.body[:_SORTED_BY]))
        # An indented line, or an error among other lines, means something else in each place.
        if earlier != head and not line.indent and (is_warning or _stands_alone(lines, block, kept)):
            dropped.update(block)
            again[earlier] += 1
        elif earlier != head and len(rest) >= _LONG_BLOCK and any(lines[place].kind in FRAMES for place in rest):
            dropped.update(rest)
        elif is_warning and any(lines[place].kind is Kind.EXCERPT for place in rest):
            sorts[sort := _PARTICULARS.sub("", line.body[:_SORTED_BY])] += 1
            if sorts[sort] > excerpts:
                dropped.update(place for place in rest if _is_advice(lines[place]))
    return dropped, again


def _is_advice(line: Line) -> bool:
    return line.kind in (Kind.EXCERPT, Kind.DETAIL) or (
        line.kind is Kind.NOTE and line.body.startswith(("help:", "= "))
    )


def _stands_alone(lines: Sequence[Line], block: Sequence[int], kept: set[int]) -> bool:
    before = block[0] - 1
    if before >= 0 and lines[before].kind is Kind.BLANK:
        return False
    return before not in kept or lines[before].text == lines[block[0]].text


def _blocks(lines: Sequence[Line], kept: set[int]) -> Iterator[list[int]]:
    """Each alarm, with the kept lines that follow it without a gap."""
    block: list[int] = []
    for place, line in enumerate(lines):
        if block and (line.kind is Kind.ALARM or (place not in kept and line.kind is not Kind.BLANK)):
            yield block
            block = []
        if place in kept and (block or line.kind is Kind.ALARM):
            block.append(place)
    if block:
        yield block


def _stacks(lines: Sequence[Line], kept: set[int]) -> Iterator[list[list[int]]]:
    """Runs of frames, each frame with the source that is printed under it."""
    stack: list[list[int]] = []
    for place in sorted(kept):
        line = lines[place]
        follows = bool(stack) and place == stack[-1][-1] + 1
        if follows and line.kind not in FRAMES and _is_source(line, lines[stack[-1][0]]):
            stack[-1].append(place)
            continue
        if stack and not (follows and line.kind in FRAMES):
            yield stack
            stack = []
        if line.kind in FRAMES:
            stack.append([place])
    if stack:
        yield stack


def _is_source(line: Line, frame: Line) -> bool:
    return line.indent > frame.indent and (line.kind is not Kind.ALARM or _is_python(frame))


def _is_python(frame: Line) -> bool:
    return frame.body.startswith("File ") or ".py:" in frame.body


def _needless_frames(lines: Sequence[Line], stack: list[list[int]]) -> Iterator[int]:
    """The innermost frame always stays. Python prints it last, and the others first."""
    outer = stack[:-1] if _is_python(lines[stack[0][0]]) else stack[1:]
    seen: Counter[str] = Counter()
    for frame in outer:
        line = lines[frame[0]]
        seen[line.text] += 1
        if line.kind is Kind.LIBRARY or seen[line.text] > _RECURSIONS:
            yield from frame
