"""Which results later text refers to. No I/O.

A result is used when a call, a prompt or the agent's words hold an identifier that it was the first to bring in, or
when the file that it showed is edited. An identifier counts once: from then on it stands in the conversation itself.
"""

import re
from collections import OrderedDict
from collections.abc import Iterable
from functools import lru_cache
from typing import Generic, TypeVar

Key = TypeVar("Key")
_CHARACTERS_A_TOKEN = 4
_MOST_READ, _MOST_NAMES, _MOST_FILES = 40_000, 20_000, 500
_FRESH_FOR = 10
"""In results. One that shows an unused identifier again after this is where the agent will have it from."""
_WORD = re.compile(r"[\w.-]{5,80}", re.ASCII)
_FILE_NAME = re.compile(r"[\w.-]{2,}\.[a-z][a-z\d]{0,4}")
_DISTINCTIVE = re.compile(
    r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z\d]_[A-Za-z\d]|[A-Za-z]\d+[A-Za-z]|[A-Za-z]{2}\d\d|^\d+$"
)


def tokens(text: str) -> int:
    """An estimate."""
    return -(-len(text) // _CHARACTERS_A_TOKEN)


@lru_cache(20_000)
def _names_in(word: str) -> tuple[str, ...]:
    word = word.strip(".-")
    parts = [part for part in re.split(r"[.-]", word) if len(part) >= 5 and _DISTINCTIVE.search(part)]
    return (word, *parts) if _FILE_NAME.fullmatch(word) else tuple(parts)


def identifiers(text: str) -> set[str]:
    """File names, hashes, long numbers, and names in camel or snake case. Plain words turn up by chance."""
    if len(text) > _MOST_READ:
        text = f"{text[: _MOST_READ * 3 // 4]} {text[-_MOST_READ // 4 :]}"
    return {name for word in set(_WORD.findall(text)) for name in _names_in(word)}


class References(Generic[Key]):
    """For one agent's context. The oldest identifiers are forgotten first."""

    def __init__(self) -> None:
        self._owners: OrderedDict[str, tuple[int, Key] | None] = OrderedDict()
        self._showing: OrderedDict[str, Key] = OrderedDict()
        self._results = 0

    def shown(self, key: Key, output: str, files: Iterable[str] = ()) -> int:
        """Takes in a result, and the files that it shows. Returns how many identifiers it brings in."""
        self._results += 1
        new = sorted(filter(self._is_new, identifiers(output)))
        for name in new:
            self._owners.pop(name, None)
        self._owners.update(dict.fromkeys(new, (self._results, key)))
        self._showing.update(dict.fromkeys(files, key))
        self._forget()
        return len(new)

    def said(self, text: str, edited: Iterable[str] = ()) -> set[Key]:
        """Takes in a call, a prompt or the agent's words, and the files edited. Returns the results referred to."""
        names = sorted(identifiers(text))
        used = {owner[1] for name in names if (owner := self._owners.pop(name, None))}
        self._owners.update(dict.fromkeys(names))
        self._forget()
        return used | {self._showing[file] for file in edited if file in self._showing}

    def _is_new(self, name: str) -> bool:
        owner = self._owners.get(name)
        return self._results - owner[0] > _FRESH_FOR if owner else name not in self._owners

    def _forget(self) -> None:
        while len(self._owners) > _MOST_NAMES:
            self._owners.popitem(last=False)
        while len(self._showing) > _MOST_FILES:
            self._showing.popitem(last=False)
