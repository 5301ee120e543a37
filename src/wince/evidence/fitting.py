"""Makes a calibration: asks the model about each example, and fits a guarantee to its answers."""

import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from wince.decision import guarantee
from wince.decision.identity import in_sorted_order, key_of
from wince.decision.model import DecisionModel, ModelError
from wince.decision.questions import Question, QuestionError, Score
from wince.evidence.calibrations import Calibration
from wince.evidence.examples import Example
from wince.evidence.vectors import vector_of
from wince.ledger.scrubbing import scrubbed, storable_question
from wince.ledger.store import storable
from wince.models.progress import Progress

_FINEST = 1e-6


def check_rates(**rates: float) -> None:
    for name, rate in rates.items():
        if not isinstance(rate, int | float) or not _FINEST <= rate <= 1 - _FINEST:
            raise QuestionError([name], "must be above 0 and below 1, as 0.1 is for 10%")


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(json.loads(json.dumps(value)), sort_keys=True).encode()).hexdigest()


def fit(
    home: Path,
    name: str,
    model: DecisionModel,
    question: Question,
    given: Sequence[Example],
    error: float,
    confidence: float,
    timeout: float,
    progress: Progress,
) -> Calibration:
    # A repeated example is no new evidence. Ordering by hash shuffles them, the same way whatever the file's order.
    distinct = dict(sorted({_digest([one.state, one.truth]): one for one in given}.items()))
    examples = list(distinct.values())
    warnings = [f"Repeats count once: {len(given) - len(examples)} were left out."] * (len(examples) < len(given))
    if unseen := len(question.options) - len({one.truth for one in examples}):
        warnings.append(
            f"{unseen} of the {len(question.options)} options have no example, so nothing is known of them."
        )

    answered_by, chances, vectors = "", [], []
    for done, example in enumerate(examples, 1):
        try:
            prediction = model.predict(example.state, {"answer": question}, time.monotonic() + timeout)
        except ModelError as failure:
            raise type(failure)(f"{example.source}: {failure}") from None
        if answered_by not in ("", prediction.model):
            raise ModelError(f"both {answered_by} and {prediction.model} answered. Calibrate one model, not a chain")
        answered_by = prediction.model
        chances.append(in_sorted_order(question, prediction.distributions["answer"]))
        vectors.append(vector_of(home, answered_by, example.state))
        progress("Calibrating", done, len(examples))

    truths, key = np.array([one.truth for one in examples]), key_of(question)
    is_score = isinstance(question, Score)
    rule, trial = guarantee.fit(np.array(chances), np.array(vectors), truths, is_score, error, confidence)
    return Calibration(
        name=name,
        model=storable(answered_by),
        question=storable_question(question),
        question_key=key,
        error=error,
        confidence=confidence,
        stamp=f"{name}@{_digest([answered_by, key, error, confidence, list(distinct)])[:12]}",
        rule=rule,
        trial=trial,
        examples=tuple(replace(one, state=scrubbed(one.state)) for one in examples),
        warnings=tuple(warnings),
    )
