"""Answers typed questions on ONNX Runtime."""

import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from wince.decision.model import ModelError, Prediction, TooLongError
from wince.decision.questions import Choice, Question, Text
from wince.models import base
from wince.models.general import layout
from wince.models.general.excerpt import Piece, excerpt, pieces_of
from wince.models.general.similarity import Similarity
from wince.models.graph import HEAD_SIZE
from wince.models.runtime import WordTable, open_session, softmax
from wince.models.tokens import Array, Tokenizer

READ_WHOLE, _EXCERPT, MAX_STATE = 400, 200, 32_000
_MAX_INSTRUCTIONS, _MAX_OPTION = 230, 130
"""With `READ_WHOLE`, these fit in `layout.MAX_POSITIONS`."""
_BRANCH_TOKENS_A_RUN = 256
_MOST_CHARACTERS_A_TOKEN = 40


def blend_name(question: Question) -> str:
    """Likeness counts for more among bare labels than among options that are explained."""
    explained = isinstance(question, Choice) and any(
        layout.spoken(name).lower() != layout.spoken(text).lower()
        for name, text in zip(question.options, layout.option_texts(question), strict=True)
    )
    return "labels" if isinstance(question, Choice) and not explained else question.type


class GeneralModel:
    def __init__(self, folder: Path) -> None:
        self._name = f"local:{base.GENERAL.version}"
        self._tokenizer, self._session = Tokenizer(folder / base.PIECES), open_session(folder / base.GRAPH)
        self._width = self._session.get_inputs()[0].shape[1]
        self._words = WordTable(folder / base.WORDS, self._tokenizer.size, self._width)
        self._similarity = Similarity(folder / base.SIMILARITY_PIECES, folder / base.SIMILARITY_GRAPH)
        self._blend = load_file(folder / base.BLEND)

    def predict(self, state: Text, questions: Mapping[str, Question], deadline: float) -> Prediction:
        whole = layout.prose(state)
        size = len(self._encode(whole, MAX_STATE, "the state"))
        pieces = self._pieces(state, deadline) if size > READ_WHOLE else []
        distributions, spent = {}, 0
        for name, question in questions.items():
            read = excerpt(pieces, self._topics(question), _EXCERPT) if pieces else whole
            logits, tokens = self._logits(read, question, f"questions.{name}", deadline)
            distributions[name], spent = softmax(logits), spent + tokens
        warning = (
            f"The state has {size} tokens and the local model reads {READ_WHOLE}, so each answer rests on an excerpt:"
            " the lines that bear most on its question. Send less, or use a hosted model, to have all of it weighed."
        )
        return Prediction(self._name, distributions, spent, warnings=(warning,) if pieces else ())

    def _encode(self, text: str, most: int, what: str) -> list[int]:
        if len(text) > most * _MOST_CHARACTERS_A_TOKEN or len(tokens := self._tokenizer.whole(text)) > most:
            raise TooLongError(f"{what} is over the local model's {most:,} tokens. Shorten it, or use a hosted model")
        return tokens

    def _pieces(self, state: Text, deadline: float) -> list[Piece]:
        def embed(text: str) -> Array:
            _keep(deadline)
            return self._similarity.vector(text)

        return pieces_of(layout.lines_of(state), self._tokenizer.whole, embed)

    def _topics(self, question: Question) -> Array:
        asked = layout.prose(question.instructions)
        texts = [f"{asked} {option}" for option in layout.option_texts(question)] or [asked]
        return np.stack([self._similarity.vector(text) for text in texts])

    def _logits(self, state: str, question: Question, field: str, deadline: float) -> tuple[Array, int]:
        told, texts = self._tokenizer.whole(state), layout.option_texts(question)
        asked = self._encode(layout.prose(question.instructions), _MAX_INSTRUCTIONS, f"{field}.instructions")
        options = [tuple(self._encode(text, _MAX_OPTION, f"an entry of {field}.criteria")) for text in texts]
        fits: dict[tuple[int, ...], float] = {}
        spent = 0
        # Sorted, since int8 rounding depends a little on what shares a run, and the given order must not matter.
        for group in _groups(sorted(set(options))):
            _keep(deadline)
            laid_out = layout.lay_out(told, asked, group)
            heads, spent = self._run(laid_out), spent + len(laid_out.tokens)
            fits |= zip(group, heads[1:, layout.FITS], strict=True)
        logits = layout.trunk_weights(question) @ heads[0] + ([fits[option] for option in options] or 0)
        sharpness, likeness = self._blend[blend_name(question)]
        alike = self._similarity.cosines(state, texts) if isinstance(question, Choice) else 0
        return sharpness * logits + likeness * alike, spent

    def _run(self, laid_out: layout.Layout) -> Array:
        first, end = laid_out.buckets.min(), laid_out.buckets.max() + 1
        sizes = {"readers": laid_out.readers, "first_bucket": first, "end_bucket": end}
        inputs = {
            "words": self._words[laid_out.tokens],
            "buckets": np.tile((laid_out.buckets - first).astype(np.int32), (self._width // HEAD_SIZE, 1, 1)),
            "mask": laid_out.mask,
        }
        inputs |= {name: np.array([size], np.int64) for name, size in sizes.items()}
        return np.asarray(self._session.run(None, inputs)[0])


def _groups(options: Sequence[tuple[int, ...]]) -> Iterator[list[tuple[int, ...]]]:
    """Attention grows with the square of a run's length, so many options take several runs."""
    group: list[tuple[int, ...]] = []
    for option in options:
        if sum(len(one) + 2 for one in group) > _BRANCH_TOKENS_A_RUN:
            yield group
            group = []
        group.append(option)
    yield group


def _keep(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise ModelError("it ran out of time. Raise the timeout, or ask less at once")
