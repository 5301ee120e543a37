"""Chooses what to read of a state that is too long to read whole."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from wince.models.general.layout import Encode, joined
from wince.models.tokens import Array

_PIECE_WIDTH = 200
_STANDS_OUT = 0.3
_ENDS, _RARITY, _ODDITY = 0.3, 0.1, 0.5
"""What a piece gains beside its likeness to the question: for opening or closing the state, for being the only one
of its shape, and for being unlike the rest."""


@dataclass(frozen=True)
class Piece:
    text: str
    tokens: int
    vector: Array
    standing: float


def pieces_of(lines: Iterable[str], encode: Encode, embed: Callable[[str], Array]) -> list[Piece]:
    """Of lines that differ only in their numbers, the first and the last are kept."""
    texts = [
        part
        for line in lines
        for sentence in re.split(r"(?<=[.!?。])\s+(?=\D)", line)
        for part in textwrap.wrap(sentence, _PIECE_WIDTH)
    ]
    shapes = [re.sub(r"\d+", "0", text) for text in texts]
    counts, last = Counter(shapes), {shape: place for place, shape in enumerate(shapes)}
    first = {shape: place for place, shape in reversed(list(enumerate(shapes)))}
    kept = sorted({*first.values(), *last.values()})
    vectors = np.stack([embed(texts[place]) for place in kept])
    oddities = 1 - vectors @ vectors.mean(0)
    return [
        Piece(
            texts[place],
            len(encode(joined(["", texts[place]]))),
            vector,
            _ENDS * (place in (0, len(texts) - 1)) + _RARITY * (counts[shapes[place]] == 1) + _ODDITY * oddity,
        )
        for place, vector, oddity in zip(kept, vectors, oddities, strict=True)
    ]


def excerpt(pieces: Sequence[Piece], topics: Array, room: int) -> str:
    """The pieces that bear most on any of the topics and fit in `room` tokens, in their own order."""
    worth = [piece.standing + float((topics @ piece.vector).max()) for piece in pieces]
    # The model was tuned on short states, so filling the room with ordinary lines only distracts it.
    chosen, least = [], float(np.median(worth)) * (1 - _STANDS_OUT) + max(worth) * _STANDS_OUT - 1e-6
    for place in sorted(range(len(pieces)), key=lambda place: -worth[place]):
        if worth[place] >= least and pieces[place].tokens <= room:
            chosen.append(place)
            room -= pieces[place].tokens
    return joined([pieces[place].text for place in sorted(chosen)])
