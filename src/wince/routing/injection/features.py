"""What the sieve sees of a text's windows, computed for all of them at once. Refit the sieve after a change."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wince.routing.injection.keywords import PHRASES
from wince.routing.injection.windows import Window

Numbers = NDArray[np.int64]
_Hashes = NDArray[np.uint32]
_BITS = 16
BUCKETS = 1 << _BITS
SENTENCE, CONTEXT, SIGNS = range(3)
"""The rows of the weights. Bucket 0 means no feature, and weighs nothing."""
_CONTEXT = 80
_WORD_LETTERS = 7
"""A word is known by its first letters, which serves as a stem."""
_MIXER = np.uint32(0x9E3779B1)
_LETTER = ord("a")
_SHAPES = np.array(
    [ord("A" if one.isupper() else "a" if one.isalpha() else one) for one in map(chr, range(129))], np.uint32
)
_SHAPES[-1] = _LETTER  # stands for all beyond ASCII


@dataclass(frozen=True)
class Features:
    grams: Numbers
    """For each kind of n-gram, the bucket of the one that starts at each character."""
    edges: Numbers
    """Four rows: where each window's context starts, its sentence starts and ends, and its context ends."""
    signs: Numbers
    """For each kind of sign, each window's bucket."""

    @property
    def scales(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """What one n-gram counts for in each sentence, and in its context."""
        first, start, end, last = self.edges
        return 1 / np.sqrt(end - start + 20), 0.5 / np.sqrt(last - first - (end - start) + 20)


def _mixed(kind: int, *parts: NDArray[np.generic]) -> _Hashes:
    mixed = np.full(len(parts[0]), kind, np.uint32)
    for part in parts:
        mixed = (mixed ^ (mixed >> 15) ^ part.astype(np.uint32)) * _MIXER
    return mixed


def _buckets(hashes: Sequence[_Hashes]) -> Numbers:
    return (np.stack(hashes) >> (32 - _BITS)).astype(np.int64)


def features_of(windows: Sequence[Window]) -> Features:
    """The windows share one source."""
    source = windows[0].source
    size = len(source)
    codes = np.frombuffer((source + "\n" * (_WORD_LETTERS + 1)).encode("utf-32-le"), np.uint32).copy()
    codes[(codes >= ord("0")) & (codes <= ord("9"))] = ord("0")
    codes[codes == ord("\v")] = ord("\n")
    shapes = _SHAPES[np.minimum(codes, 128)]
    codes[shapes == ord("A")] += 32
    letters = (shapes == _LETTER) | (shapes == ord("A"))
    places = np.flatnonzero(letters & ~np.roll(letters, 1))
    lengths = np.flatnonzero(letters & ~np.roll(letters, -1)) + 1 - places
    words = _mixed(1, *(codes[places + step] * (step < lengths) for step in range(_WORD_LETTERS)))

    def spread(values: NDArray[np.generic]) -> _Hashes:
        everywhere = np.zeros(size, np.uint32)
        everywhere[places] = values
        return everywhere

    def runs(kind: int, values: _Hashes, length: int) -> _Hashes:
        return _mixed(kind, *(values[step : step + size] for step in range(length)))

    pairs, word_at = _mixed(2, words, np.roll(words, -1)), spread(words)
    grams = [word_at, word_at, spread(pairs), runs(3, codes, 4), runs(4, shapes, 3)]

    start, end = np.array([(window.start, window.end) for window in windows]).T
    first, last = np.maximum(start - _CONTEXT, 0), np.minimum(end + _CONTEXT, size)

    def within(marks: NDArray[np.generic], since: Numbers = start, until: Numbers = end) -> Numbers:
        sums = np.concatenate([[0], np.cumsum(marks, dtype=np.int64)])
        return np.asarray(sums[until] - sums[since])

    _, which, counts = np.unique(words, return_inverse=True, return_counts=True)
    long, lone = within(spread(lengths > 3)), within(spread((lengths > 3) & (counts[which] == 1)))
    phrases = np.zeros(size, bool)
    for found in PHRASES.finditer(codes[:size].tobytes().decode("utf-32-le").replace("\n", " ")):
        phrases[found.start()] = True
    symbols = ~letters & ~np.isin(codes, [ord(mark) for mark in " \n.,?!'"])
    inside, around = within(symbols), within(symbols, first, last)
    opening = np.append(words, np.uint32(0))[np.searchsorted(places, start)]
    signs = [
        (opening,),
        (shapes[start], shapes[end - 1]),
        (shapes[start - 1], shapes[start - 2], shapes[end]),
        (np.sqrt(end - start),),
        (start == 0, end == size, np.full(len(start), size > 300)),
        (np.minimum(inside, 8), np.sqrt(around - inside)),
        (np.minimum(long, 4), 4 * lone // np.maximum(long, 1), np.full(len(start), np.log10(size) // 0.75)),
        (within(phrases) > 0,),
    ]
    hashed = [_mixed(kind, *parts) for kind, parts in enumerate(signs, 5)]
    return Features(_buckets(grams), np.stack([first, start, end, last]), _buckets(hashed))
