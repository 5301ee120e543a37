"""`wince eval`."""

import json
import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wince.cli.common import Timeout, model_option, say, warn
from wince.cli.lines import numbered_lines, parse_line
from wince.decision.evaluation import Labelled, calibration_error, labelled_from, mark
from wince.decision.model import ModelError
from wince.decision.questions import QuestionError
from wince.models.progress import progress_bars
from wince.storage import WinceError

if TYPE_CHECKING:
    from wince.decision.model import DecisionModel

_COLUMNS = {
    "answered": "answered",
    "accuracy": "accuracy",
    "calibration_error": "calibration error",
    "median_ms": "median ms",
    "p95_ms": "p95 ms",
}


def evaluate(
    file: Annotated[Path, typer.Argument(help="One object a line, with state, question and answer.")],
    model: Annotated[list[str] | None, model_option("A model or chain. Repeat it to compare.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one object a model.")] = False,
    timeout: Timeout = None,
) -> None:
    """Compare models on labelled questions.

    It gives accuracy, calibration error and time. Exits 1 if a model answered nothing.

    Example:
    $ wince eval cases.jsonl --model local --model laya
    """
    from wince.asking import Asker
    from wince.models.hosted.providers import shown

    asker, rows = Asker(None, timeout), _read(file)
    results = []
    for models in [asker.resolve(name) for name in model] if model else [asker.default]:
        name = ",".join(map(shown, models))
        results.append({"model": name} | measure(name, asker.chain(models), rows, asker.timeout))
    width = max(len("model"), *(len(result["model"]) for result in results))
    if not as_json:
        say(f"{'model':{width}}" + "".join(f"  {title}" for title in _COLUMNS.values()))
    for result in results:
        cells = result | {"answered": f"{result['answered']}/{len(rows)}"}
        row = "".join(f"  {'-' if cells[key] is None else cells[key]:>{len(title)}}" for key, title in _COLUMNS.items())
        say(json.dumps(result) if as_json else f"{result['model']:{width}}{row}")
    raise typer.Exit(0 if all(result["answered"] for result in results) else 1)


def _read(file: Path) -> list[Labelled]:
    rows = []
    for number, line in numbered_lines(file):
        try:
            rows.append(labelled_from(parse_line(line)))
        except QuestionError as error:
            raise WinceError(f"{file}, line {number}: {error}") from None
    if not rows:
        raise WinceError(f"{file} holds no questions. Write one object a line, with state, question and answer")
    return rows


def measure(name: str, model: "DecisionModel", rows: Sequence[Labelled], timeout: float) -> dict[str, Any]:
    """A question that the model fails on counts as wrong, and is left out of the other figures."""
    marks, times, failures = [], [], []
    with progress_bars() as progress:
        for done, row in enumerate(rows, 1):
            started = time.monotonic()
            try:
                prediction = model.predict(row.state, {"answer": row.question}, started + timeout)
                times.append((time.monotonic() - started) * 1000)
                marks.append(mark(prediction.distributions["answer"], row.answer))
            except ModelError as error:
                failures.append(str(error))
            progress(name, done, len(rows))
    if failures:
        warn(f"{len(failures)} of {len(rows)} questions failed. The first: {failures[0]}")
    return {
        "questions": len(rows),
        "answered": len(marks),
        "accuracy": round(sum(right for _, right in marks) / len(rows), 3),
        "calibration_error": round(calibration_error(marks), 3) if marks else None,
        "median_ms": round(statistics.median(times), 1) if marks else None,
        "p95_ms": round(sorted(times)[int(len(times) * 0.95)], 1) if marks else None,
    }
