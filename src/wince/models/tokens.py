"""Text to token ids, the same in training and at run time."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from wince.storage import well_formed

Array = NDArray[Any]
MAX_TOKENS = 160
_MAX_STATEMENT = 64
START, SEPARATOR = 1, 2


class Tokenizer:
    def __init__(self, file: Path) -> None:
        self._pieces = SentencePieceProcessor(model_file=str(file))
        self.size = len(self._pieces)
        self.encode = lru_cache(32_768)(self._encode)

    def _encode(self, text: str) -> tuple[int, ...]:
        return tuple(self._pieces.encode(well_formed(text[:2000]))) or (SEPARATOR,)

    def whole(self, text: str) -> list[int]:
        return list(self._pieces.encode(text))

    def pair(self, passage: str, statement: str) -> list[int]:
        """A passage that is too long loses its start: in an exchange, the end is what counts."""
        second = self.encode(f"I want you to {statement}")[:_MAX_STATEMENT]
        first = self.encode(passage)[-(MAX_TOKENS - 3 - len(second)) :]
        return [START, *first, SEPARATOR, *second, SEPARATOR]
