"""Pieces of secrets that have lost what gave them away.

A call is cut into snippets, operands and windows before any of it is stored or sent, and a piece of a secret looks
like any other text. So the whole texts are noted while an event is judged, and what is derived is checked against them.
"""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from wince.redact import masked, redact, spans

_PIECE, _PIECE_OF_WORDS = 6, 8
"""In characters. Shorter ones turn up by chance."""
_MOST_READ = 500_000


class _Known:
    """Texts are only read once something is to be checked, which for most results is never."""

    def __init__(self) -> None:
        self.unread: list[str] = []
        self._read = 0
        self._pieces: set[str] = set()
        self._sizes: set[int] = set()
        self._lock = threading.Lock()  # a request to a hosted model can outlive its deadline

    def _learn(self) -> None:
        while self.unread and self._read < _MOST_READ:
            self._read += len(text := self.unread.pop(0)[:_MOST_READ])
            for secret in (text[start:end].lower() for start, end in spans(text) if end - start >= _PIECE):
                size = _PIECE if re.search(r"\d", secret) else min(len(secret), _PIECE_OF_WORDS)
                self._sizes.add(size)
                self._pieces.update(secret[at : at + size] for at in range(len(secret) - size + 1))

    def places_in(self, text: str) -> list[tuple[int, int]]:
        with self._lock:
            self._learn()
            sizes = list(self._sizes)
        places = ((at, at + size) for size in sizes for at in range(len(text) - size + 1))
        return [(start, end) for start, end in places if text[start:end].lower() in self._pieces]


_KNOWN: ContextVar[_Known | None] = ContextVar("wince_known_secrets", default=None)


@contextmanager
def watching(*texts: str) -> Iterator[None]:
    token = _KNOWN.set(_Known())
    try:
        note(*texts)
        yield
    finally:
        _KNOWN.reset(token)


def note(*texts: str) -> None:
    if known := _KNOWN.get():
        known.unread += [text for text in texts if text not in known.unread[:1]]  # a command is noted twice


def without_fragments(text: str) -> str:
    return masked(text, known.places_in(text)) if (known := _KNOWN.get()) else text


def redact_piece(text: str) -> str:
    return without_fragments(redact(text))
