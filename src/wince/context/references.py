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
        self._owners: OrderedDict[str, Key | None] = OrderedDict()
        self._showing: OrderedDict[str, Key] = OrderedDict()

    def shown(self, key: Key, output: str, files: Iterable[str] = ()) -> int:
        """Takes in a result, and the files that it shows. Returns how many identifiers are new."""
        new = sorted(name for name in identifiers(output) if name not in self._owners)
        self._owners.update(dict.fromkeys(new, key))
        self._showing.update(dict.fromkeys(files, key))
        self._forget()
        return len(new)

    def said(self, text: str, edited: Iterable[str] = ()) -> set[Key]:
        """Takes in a call, a prompt or the agent's words, and the files edited. Returns the results referred to."""
        names = sorted(identifiers(text))
        used = {self._owners.pop(name, None) for name in names} | {self._showing.get(file) for file in edited}
        self._owners.update(dict.fromkeys(names))
        self._forget()
        return {key for key in used if key is not None}

    def _forget(self) -> None:
        while len(self._owners) > _MOST_NAMES:
            self._owners.popitem(last=False)
        while len(self._showing) > _MOST_FILES:
            self._showing.popitem(last=False)
