"""Calibrations of the local model on ten banking77 intents drawn at random, with 300 examples and an error of 0.1.

The texts that it should abstain on are clinc150's out-of-scope rows.
"""

import random
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmarks import command
from benchmarks.scoring import read_rows
from benchmarks.stage import scratch_home
from wince.decision.answers import Answer, ChoiceAnswer
from wince.decision.model import DecisionModel, Prediction
from wince.decision.questions import Choice, Question, Text
from wince.evidence import calibrated, calibrations, fitting
from wince.evidence.examples import from_rows
from wince.ledger.store import Ledger
from wince.models.base import GENERAL
from wince.models.general.model import GeneralModel
from wince.models.prepare import prepare
from wince.models.progress import progress_bars

_INTENTS, _EXAMPLES, _NEW_TEXTS, _STRANGERS, _SPLITS = 10, 300, 50, 50, 20
_ERROR, _CONFIDENCE, _SECONDS, _NO_DEADLINE = 0.1, 0.9, 600, 1e18
_DRAWS = 2
"""Each draw costs 400 readings by the model, which is nearly all of the time. Its splits share them."""
_OUT_OF_SCOPE = "oos"
Row = Mapping[str, Any]


class _Remembering:
    """For one question. Each text is read once, however many splits it is in."""

    def __init__(self, model: DecisionModel) -> None:
        self._model, self._said = model, dict[str, Prediction]()

    def predict(self, state: Text, questions: Mapping[str, Question], deadline: float) -> Prediction:
        if str(state) not in self._said:
            self._said[str(state)] = self._model.predict(state, questions, deadline)
        return self._said[str(state)]


def _split(
    home: Path, model: DecisionModel, question: Choice, rows: Sequence[Row], strangers: Sequence[Row]
) -> dict[str, float]:
    examples, new, ledger = from_rows(rows[:_EXAMPLES], question), rows[_EXAMPLES:], Ledger()
    made = fitting.fit(home, "bench", model, question, examples, _ERROR, _CONFIDENCE, _SECONDS, lambda *_: None)
    calibrations.save(home, made)

    def ask(row: Row) -> Answer:
        asked = (ledger, model, row["text"], {"answer": question}, _NO_DEADLINE)
        return calibrated.judge(*asked, "library", home, made.name).answers["answer"]

    answers = [(answer, row["label"]) for row in new if isinstance(answer := ask(row), ChoiceAnswer)]
    return {
        "accuracy": statistics.mean(answer.choice == label for answer, label in answers),
        "coverage": statistics.mean(label in (answer.set or ()) for answer, label in answers),
        "mean_set": statistics.mean(len(answer.set or ()) for answer, _ in answers),
        "acted_on": statistics.mean(not answer.abstains for answer, _ in answers),
        "acted_and_wrong": statistics.mean(not one.abstains and one.choice != label for one, label in answers),
        "out_of_scope_abstained": statistics.mean(ask(row).abstains for row in strangers),
    }


def _draw(
    home: Path, local: DecisionModel, rows: Sequence[Row], outside: Sequence[Row], seed: int
) -> list[dict[str, float]]:
    draw, model = random.Random(seed), _Remembering(local)
    intents = draw.sample(sorted({row["label"] for row in rows}), _INTENTS)
    question = Choice("What is the customer asking about?", dict.fromkeys(intents))
    chosen = draw.sample([row for row in rows if row["label"] in intents], _EXAMPLES + _NEW_TEXTS)
    strangers = draw.sample(outside, _STRANGERS)
    return [_split(home, model, question, draw.sample(chosen, len(chosen)), strangers) for _ in range(_SPLITS)]


def _summary(draws: Sequence[Sequence[Mapping[str, float]]]) -> dict[str, Any]:
    splits = [split for draw in draws for split in draw]
    means = {name: statistics.mean(split[name] for split in splits) for name in splits[0]}
    means["error_when_acted"] = means.pop("acted_and_wrong") / (means["acted_on"] or 1)
    means["acted_on_worst_draw"] = min(statistics.mean(split["acted_on"] for split in draw) for draw in draws)
    means["promised_nothing"] = statistics.mean(not split["acted_on"] for split in splits)
    return {"draws": len(draws), "splits": len(splits)} | {name: round(mean, 3) for name, mean in means.items()}


def figures(public: Path | None) -> dict[str, dict[str, Any]]:
    files = [public / f"public/{name}.jsonl" for name in ("banking77", "clinc150")] if public else []
    if not files or not all(file.exists() for file in files):
        print("No public data (make bench PUBLIC=FOLDER): skipping calibration on banking77 and clinc150.")
        return {}
    banking, clinc = map(read_rows, files)
    outside = [row for row in clinc if row["label"] == _OUT_OF_SCOPE]
    with scratch_home() as home:
        with progress_bars() as progress:
            local = GeneralModel(prepare(home, progress, GENERAL))
        draws = [_draw(home, local, banking, outside, seed) for seed in range(_DRAWS)]
    return {"banking77 calibrated": _summary(draws)}


if __name__ == "__main__":
    command.run(figures, __doc__)
