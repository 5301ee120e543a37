"""Answers typed questions with an exported Laya checkpoint."""

import time
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from wince.decision.model import ModelError, Prediction, TooLongError
from wince.decision.questions import Question, Text
from wince.models.laya import manifest
from wince.models.laya.manifest import QUESTION_TYPES, Manifest
from wince.models.laya.sequence import Row, RowWriter
from wince.models.runtime import WordTable, open_session, softmax
from wince.models.tokens import Array


class LayaModel:
    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        self._export = export = Manifest.read(folder)
        try:
            self._writer = RowWriter(folder / manifest.TOKENIZER, export.row)
            self._words = WordTable(folder / manifest.WORDS, export.vocabulary, export.word_parts * export.width)
            self._session = open_session(folder / manifest.GRAPH)
        except Exception as error:  # ONNX Runtime's errors share no narrower class
            raise manifest.unusable(folder, error) from None

    def predict(self, state: Text, questions: Mapping[str, Question], deadline: float) -> Prediction:
        rows, distributions = self.rows(state, questions), dict[str, list[float]]()
        for name, question in questions.items():
            if time.monotonic() >= deadline:
                raise ModelError(
                    f"{self.name} ran out of time after {len(distributions)} of {len(questions)} questions. "
                    "Allow more time, or send fewer questions or a shorter state"
                )
            scaled = self.logits(rows[name], question.type).astype(np.float64) / self._temperature(question)
            if not np.isfinite(scaled).all():
                raise ModelError(
                    f"{self.name} computed a logit that is not finite. Delete its export and make it again"
                )
            distributions[name] = softmax(scaled)
        tokens = sum(len(row.tokens) for row in rows.values())
        return Prediction(self.name, distributions, tokens, warnings=self._warnings(rows))

    def rows(self, state: Text, questions: Mapping[str, Question]) -> dict[str, Row]:
        encoded, rows = self._writer.state(state), {}
        for name, question in questions.items():
            try:
                rows[name] = self._writer.row(encoded, question)
            except TooLongError as error:
                raise TooLongError(f"questions.{name}: {error}") from None
        return rows

    def logits(self, row: Row, question_type: str) -> Array:
        inputs = {
            "words": self._words[row.tokens].reshape(1, len(row.tokens), -1, self._export.width).sum(2),
            "markers": np.array(row.markers, np.int64),
            "question_type": np.array([QUESTION_TYPES.index(question_type)], np.int64),
        }
        return np.asarray(self._session.run(None, inputs)[0])

    def _temperature(self, question: Question) -> float:
        count, known = len(question.options), self._export.temperatures
        size = "2" if count <= 2 else "3-5" if count <= 5 else "6-10" if count <= 10 else "11+"
        return known.get(f"{question.type}:{size}", known[question.type])

    def _warnings(self, rows: Mapping[str, Row]) -> tuple[str, ...]:
        affected = defaultdict(list)
        for name, row in rows.items():
            for loss in row.losses:
                affected[loss].append(name)
        return tuple(f"{self.name} {loss} (for {', '.join(names)})" for loss, names in affected.items())
