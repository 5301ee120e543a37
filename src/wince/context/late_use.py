"""The chance that an old result will be used again soon: a logistic regression on what the ledger holds. No I/O."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wince.context.references import identifiers
from wince.ledger.results import Result, Work

SOON = 20
"""In steps."""
_LONGEST_CONTEXT, _LONGEST_RESULT = 200, 80
"""In steps and in tokens. The recordings have little beyond these, so the weights are not stretched further."""


class Signs(NamedTuple):
    """Counts are given as log(1 + count), and times in steps."""

    constant: float
    idle: float
    """Since it came, or was last referred to."""
    untouched: float
    """Since any call named the same file or identifier as its own call."""
    prompts_since: float
    context_length: float
    was_used: float
    failed: float
    is_look: float
    names: float
    """The identifiers that it brought in, for each 80 tokens."""
    idle_with_names: float
    is_newest_copy: float
    """Of a file. An edit rests on this one, and not on those that it replaced."""
    names_of_copy: float
    reads_of_file: float
    file_was_edited: float


WEIGHTS = Signs(
    constant=0.41,
    idle=-0.79,
    untouched=-0.13,
    prompts_since=-0.3,
    context_length=-0.94,
    was_used=-0.43,
    failed=-1.16,
    is_look=0.43,
    names=1.11,
    idle_with_names=0.48,
    is_newest_copy=2.46,
    names_of_copy=-1.47,
    reads_of_file=0.33,
    file_was_edited=0.18,
)
"""From `python -m benchmarks.collapse --fit`."""


def chance(signs: Signs) -> float:
    return 1 / (1 + math.exp(-sum(sign * weight for sign, weight in zip(signs, WEIGHTS, strict=True))))


class Past:
    """One context, a result at a time. It ignores references that come after the newest result."""

    def __init__(self) -> None:
        self._results: list[tuple[Result, str, Sequence[int], set[str]]] = []
        self._newest_copy: dict[str, int] = {}
        self._named_at: dict[str, int] = {}
        self._reads: Counter[str] = Counter()
        self._edited: set[str] = set()

    def add(self, result: Result) -> None:
        file, named = result.source.partition(" (")[0], identifiers(result.source)  # a part follows in brackets
        if result.kind == Work.READ and not result.failed:
            self._newest_copy[file] = len(self._results)
            self._reads[file] += 1
        elif result.kind == Work.EDIT:
            self._edited.add(file)
        self._named_at.update(dict.fromkeys(named, result.step))
        self._results.append((result, file, result.used_at, named))

    def resting(self, places: Iterable[int], steps: int) -> Iterator[tuple[int, int, Signs]]:
        """Of the results at these places, those that have been idle for that many steps, each with how many."""
        now = self._results[-1][0]
        for place in places:
            result, file, uses, named = self._results[place]
            known = bisect_right(uses, now.step)
            if (idle := now.step - (uses[known - 1] if known else result.step)) < steps:
                continue
            is_copy = self._newest_copy.get(file) == place
            names = math.log1p(result.names * _LONGEST_RESULT / max(_LONGEST_RESULT, min(result.tokens, result.shown)))
            signs = Signs(
                constant=1,
                idle=math.log1p(idle),
                untouched=math.log1p(now.step - max(map(self._named_at.__getitem__, named), default=result.step)),
                prompts_since=math.log1p(max(0, now.turn - result.turn)),
                context_length=math.log1p(min(len(self._results), _LONGEST_CONTEXT)),
                was_used=known > 0,
                failed=result.failed,
                is_look=result.kind in (Work.READ, Work.SEARCH),
                names=names,
                idle_with_names=math.log1p(idle) if names else 0,
                is_newest_copy=is_copy,
                names_of_copy=is_copy * names,
                reads_of_file=is_copy * math.log1p(self._reads[file]),
                file_was_edited=is_copy and file in self._edited,
            )
            yield place, idle, signs
