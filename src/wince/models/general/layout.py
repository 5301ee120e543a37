"""How a question becomes one sequence, the same in training and at run time.

The trunk is the state and the question. Each option is a branch that sees the trunk and itself, at the same positions
as every other branch. So the state is read once, and no option's score depends on the others or on their order.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wince.decision.questions import Choice, Noul, Question
from wince.models.graph import position_buckets
from wince.models.tokens import SEPARATOR, START, Array

MAX_POSITIONS = 768
_BUCKETS = position_buckets(512, MAX_POSITIONS)
_HIDDEN = -1e4
FITS, HOLDS, RISES, PEAKS = range(4)
"""The heads. A branch's option fits. By the trunk: the answer is yes; the level is high; it is at either end."""
Encode = Callable[[str], Sequence[int]]


def lines_of(value: Any, label: str = "") -> Iterator[str]:
    """JSON as labelled lines, which are nearer to the prose that the base knows than quotes and escapes are."""
    if isinstance(value, Mapping) and value:
        for key, item in value.items():
            yield from lines_of(item, f"{label} {spoken(str(key))}".strip())
    elif isinstance(value, list | tuple) and value:
        for item in value:
            yield from lines_of(item, label)
            label = label if isinstance(item, Mapping) else ""
    else:
        text = value if isinstance(value, str) else str(value).lower() if value or value == 0 else "none"
        yield from filter(None, map(str.strip, (f"{label}: {text}" if label else text).splitlines()))


def joined(lines: Iterator[str] | Sequence[str]) -> str:
    return " ¶ ".join(lines)  # the tokenizer drops line breaks


def prose(value: Any) -> str:
    return "" if value is None else joined(lines_of(value))


def spoken(name: str) -> str:
    return re.sub(r"(?<=[a-z])_(?=[a-z])", " ", name) if re.fullmatch(r"\w+", name) else name


def option_texts(question: Question) -> list[str]:
    """A yes/no question with no criteria has no branches."""
    descriptions = list(map(prose, question.descriptions))
    if isinstance(question, Noul):
        sides = zip(("No", "Yes"), descriptions, strict=True)
        return [f"{side}. {text}".strip() for side, text in sides] if any(descriptions) else []
    if not isinstance(question, Choice):
        return descriptions
    texts = []
    for name, text in zip(map(spoken, question.options), descriptions, strict=True):
        idle = name.lower() in text.lower() or re.fullmatch(r"(?i)(opt(ion)?|choice|label)?[\W_]?([a-z]|\d+)", name)
        texts.append(name if not text else text if idle else f"{name}: {text}")
    return texts


@dataclass(frozen=True)
class Layout:
    tokens: list[int]
    """The first is the trunk's reader, and the next ones are the branches' readers."""
    buckets: Array
    """For each pair of tokens, the row of the position table."""
    mask: Array
    readers: int


def lay_out(state: Sequence[int], question: Sequence[int], options: Sequence[Sequence[int]]) -> Layout:
    trunk, readers = [*state, SEPARATOR, *question, SEPARATOR], len(options) + 1
    tokens = [START] * readers + trunk
    places = [0] * readers + list(range(1, len(trunk) + 1))
    owners = list(range(readers)) + [0] * len(trunk)
    closing = len(tokens) - 1
    for number, option in enumerate(options, 1):
        tokens += [*option, SEPARATOR]
        places += range(len(trunk), len(trunk) + len(option) + 1)
        owners += [number] * (len(option) + 1)
    owner, place = np.array(owners), np.array(places)
    shared = owner == 0
    shared[[0, closing]] = False  # a branch has a start and an end of its own
    mask = np.where((owner[:, None] == owner) | shared, 0, _HIDDEN).astype(np.float32)
    return Layout(tokens, _BUCKETS[place[:, None] - place + MAX_POSITIONS - 1], mask, readers)


def trunk_weights(question: Question) -> Array:
    """What each of the trunk's heads adds to each option's logit."""
    count = len(question.options)
    weights = np.zeros((count, 4), np.float32)
    if isinstance(question, Noul):
        weights[1, HOLDS] = bool(prose(question.instructions))
    elif not isinstance(question, Choice):
        weights[:, RISES] = np.linspace(-1, 1, count)
        weights[:, PEAKS] = weights[:, RISES] ** 2
    return weights
