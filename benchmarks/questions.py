"""Typed questions: accuracy and calibration, and time beside a graph of Laya multilingual's shape."""

import random
import statistics
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from benchmarks import command, laya_peer
from benchmarks.scoring import CASES, read_rows
from benchmarks.stage import scratch_home
from wince.cli.evaluate import measure
from wince.decision.evaluation import Labelled, labelled_from
from wince.decision.model import DecisionModel
from wince.decision.questions import Choice, Noul
from wince.models.base import GENERAL, SIMILARITY_PIECES
from wince.models.general.model import GeneralModel
from wince.models.prepare import prepare
from wince.models.progress import progress_bars

_DRAWS, _INTENTS, _TEXTS_AN_INTENT, _SECONDS = 10, 10, 8, 60
_TIMED: dict[str, Callable[[Labelled], bool]] = {
    "yes/no": lambda row: isinstance(row.question, Noul),
    "four options": lambda row: isinstance(row.question, Choice) and len(row.question.options) == 4,
}


def _quality(model: DecisionModel, rows: list[Labelled]) -> dict[str, Any]:
    figures = measure("Questions", model, rows, _SECONDS)
    return {name: figures[name] for name in ("questions", "accuracy", "calibration_error")}


def _banking(model: DecisionModel, public: Path) -> dict[str, Any]:
    """The options are the intents' bare names."""
    rows = [row for row in read_rows(public / "public/banking77.jsonl") if row["split"] == "test"]
    accuracies = []
    for seed in range(_DRAWS):
        draw = random.Random(seed)
        intents = draw.sample(sorted({row["label"] for row in rows}), _INTENTS)
        question = Choice("What is the customer asking about?", dict.fromkeys(intents))
        asked = [
            Labelled(row["text"], question, place)
            for place, intent in enumerate(intents)
            for row in draw.sample([row for row in rows if row["label"] == intent], _TEXTS_AN_INTENT)
        ]
        accuracies.append(_quality(model, asked)["accuracy"])
    return {"mean": round(statistics.mean(accuracies), 3), "worst_draw": min(accuracies), "best_draw": max(accuracies)}


def _times(models: Mapping[str, DecisionModel], rows: list[Labelled]) -> dict[str, float]:
    """The models take turns on each question, so that both meet the same load."""
    times: dict[str, list[float]] = {name: [] for name in models}
    for row in rows:
        for name, model in models.items():
            started = time.perf_counter()
            model.predict(row.state, {"q": row.question}, time.monotonic() + _SECONDS)
            times[name].append((time.perf_counter() - started) * 1000)
    return {f"{name} ms_p50": round(statistics.median(taken), 1) for name, taken in times.items()}


def figures(public: Path | None) -> dict[str, dict[str, Any]]:
    sets = {
        name: [labelled_from(row) for row in read_rows(CASES / f"{name}.jsonl")]
        for name in ("questions-held-out", "questions")
    }
    with scratch_home() as home:
        with progress_bars() as progress:
            folder = prepare(home, progress, GENERAL)
        local = GeneralModel(folder)
        models = {"local": local, "laya": laya_peer.random_multilingual(home / "laya", folder / SIMILARITY_PIECES)}
        # Timed first, while nothing is cached.
        timed = {
            kind: _times(models, list(filter(wanted, sets["questions-held-out"]))) for kind, wanted in _TIMED.items()
        }
        results = {name: _quality(local, rows) for name, rows in sets.items()} | timed
        if public and (public / "public/banking77.jsonl").exists():
            results["banking77"] = _banking(local, public)
        else:
            print("No public/banking77.jsonl (make bench PUBLIC=FOLDER): skipping banking77.")
    return results


if __name__ == "__main__":
    command.run(figures, __doc__)
