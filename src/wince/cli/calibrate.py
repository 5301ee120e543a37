"""`wince calibrate`."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wince.cli.common import Model, Timeout, say, warn
from wince.cli.lines import is_standard_input

if TYPE_CHECKING:
    from wince.evidence.calibrations import Calibration


def calibrate(
    name: Annotated[str, typer.Option(help="What to call it, for 'wince ask --calibration'.")],
    examples: Annotated[
        Path | None,
        typer.Argument(help="JSONL or CSV with text (or state) and label. Default: your resolved judgments."),
    ] = None,
    question: Annotated[Path | None, typer.Option(metavar="FILE", help="JSON with one System One question.")] = None,
    error: Annotated[
        float | None, typer.Option(metavar="P", help="The share of errors to allow. Default: 0.1.")
    ] = None,
    confidence: Annotated[float | None, typer.Option(metavar="P", help="That the bound holds. Default: 0.9.")] = None,
    refit: Annotated[bool, typer.Option("--refit", help="Fit the kept examples again, as for a new model.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one object.")] = False,
    model: Model = None,
    timeout: Timeout = None,
) -> None:
    """Bound the error of a question's answers, from labelled examples.

    Examples:
    $ wince calibrate tickets.csv --question intent.json --name intent
    $ wince ask --calibration intent --state "My card is gone"
    """
    from wince.api import evidence

    source = Path("/dev/stdin") if examples and is_standard_input(examples) else examples
    made = evidence.calibrate(
        source, question, name=name, error=error, confidence=confidence, refit=refit, model=model, timeout=timeout
    )
    for line in [json.dumps(made.to_wire())] if as_json else _told(made):
        say(line)
    for warning in made.warnings:
        warn(warning)


def _told(made: "Calibration") -> Iterator[str]:
    from wince.decision.bounds import examples_needed

    trial, count, fewest = made.trial, len(made.examples), examples_needed(made.error, made.confidence)
    bound = f"at most {made.error * 100:g}% error with {made.confidence * 100:g}% confidence"
    yield f"Saved {made.name!r} for {made.model}, from {count} example{'s' * (count != 1)}."
    if count < fewest:
        yield "Too few examples: it promises nothing, and will abstain on every answer."
        yield f"For {bound}, it needs at least {fewest} examples, and more if the model gets any wrong."
        return
    split = f"{trial.learned_from} were for learning" if trial.learned_from else "None could be spared for learning"
    yield f"{split}. On the {trial.held_out} held out, {trial.accuracy:.0%} were right."
    field, size = ("x_interval", "levels wide") if made.rule.is_score else ("x_set", "options")
    yield f"{field} holds the truth {100 - made.error * 100:g}% of the time, and averages {trial.mean_size:.2f} {size}."
    if made.promises:
        yield f"Among the answers acted on, it promises {bound}. It will abstain on about {trial.abstention:.0%}."
    else:
        yield f"It cannot promise {bound}, so it will abstain on every answer (100%)."
        if trial.examples_needed:
            yield f"At this accuracy it needs about {trial.examples_needed} examples."
        else:
            yield f"It needs at least {fewest} held-out examples that it is sure and right about, and more per mistake."
            yield "Give it more examples, another model or a larger --error."
    yield f"This assumes later texts are like the examples. Use `wince ask --calibration {shlex.quote(made.name)}`."
