"""`wince ask`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wince.cli.common import Model, Timeout, calibration_option, say, warn
from wince.cli.lines import numbered_lines, parse_line, whole_text
from wince.decision.answers import Answer, ChoiceAnswer, NoulAnswer, Response, headline
from wince.decision.questions import Choice, Noul, Question, QuestionError, Request, Score, as_text, options_from
from wince.models.progress import progress_bars
from wince.storage import WinceError, data_home

if TYPE_CHECKING:
    from wince.asking import Asker

_LONG_FILE, _BAR_WIDTH, _LABEL_WIDTH = 20, 24, 40


def ask(
    file: Annotated[
        Path | None, typer.Argument(help="Requests, one a line; with --question, the state. Default: standard input.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one System One response a line.")] = False,
    question: Annotated[str | None, typer.Option("--question", "-q", help="Yes or no, without -o or -l.")] = None,
    state: Annotated[str | None, typer.Option("--state", "-s", help="What the question is about.")] = None,
    option: Annotated[list[str] | None, typer.Option("--option", "-o", help="NAME or NAME=MEANING. Repeat it.")] = None,
    level: Annotated[list[str] | None, typer.Option("--level", "-l", help="For a score. Repeat, low to high.")] = None,
    calibration: Annotated[str | None, calibration_option("Answer under this one, from 'wince calibrate'.")] = None,
    model: Model = None,
    timeout: Timeout = None,
) -> None:
    """Answer a yes/no question, a choice or a score.

    Ask one with --question, or give a file of System One requests. Exits 1 if any failed.

    Examples:
    $ pytest | wince ask -q "Did a test fail?"
    $ wince ask -q "What ran out?" -s "No space left" -o memory -o disk
    $ wince ask requests.jsonl --json
    """
    from wince.asking import Asker

    if question is None and ((state is not None and calibration is None) or option or level):
        raise typer.BadParameter("--state, --option and --level need --question")
    if state is None and file is None and sys.stdin.isatty():
        raise typer.BadParameter("give a file or pipe one in, or try: wince ask -q 'Did it pass?' -s '3 failed'")
    if state is not None and file is not None:
        raise typer.BadParameter("give the state either as a file or with --state")
    asker = Asker(model, timeout, "cli", calibration)
    for warning in asker.settings.warnings:
        warn(warning)
    if question is not None:
        questions = {"answer": _question(question, option or [], level or [])}
    elif state is not None:
        from wince.evidence import calibrations

        questions = {"answer": calibrations.load(data_home(), calibration).question}
    else:
        raise typer.Exit(0 if _answer_lines(asker, file, as_json, overridden=model is not None) else 1)
    if state is None:
        state = whole_text(file)
    _show(asker.answer(Request.from_wire({"state": state, "questions": questions})), as_json, named=False)


def _question(text: str, options: list[str], levels: list[str]) -> Question:
    if options and levels:
        raise typer.BadParameter("give either --option or --level")
    try:
        if not options:
            return Score(text, levels) if levels else Noul(text)
        parts = [option.partition("=") for option in options]
        names = options_from([name for name, _, _ in parts])
        return Choice(text, {name: meaning or None for name, (_, _, meaning) in zip(names, parts, strict=True)})
    except QuestionError as error:
        flag = "--question" if error.location == ("instructions",) else "--option" if options else "--level"
        raise QuestionError([flag], error.problem) from None


def _answer_lines(asker: "Asker", file: Path | None, as_json: bool, overridden: bool) -> bool:
    from wince.asking import error_type

    total = sum(1 for _ in numbered_lines(file)) if file and file.is_file() else 0
    # On one terminal, the answers themselves show the progress, and a bar would tear them.
    drawn = total >= _LONG_FILE and not (sys.stdout.isatty() and sys.stderr.isatty())
    chains, well = {}, True
    with progress_bars() as progress:
        for done, (number, line) in enumerate(numbered_lines(file), 1):
            try:
                request = Request.from_wire(parse_line(line))
                models = asker.resolve(None if overridden else request.model)
                if models not in chains:
                    chains[models] = asker.chain(models)
                _show(asker.answer(request, chains[models]), as_json, named=True)
            except WinceError as error:
                well = False
                if as_json:
                    fault = {"type": error_type(error), "message": str(error), "line": number}
                    print(json.dumps({"error": fault}), flush=True)
                else:
                    say(f"line {number}: {error}")
            if drawn:
                progress("Answering", done, total)
    return well


def _show(response: Response, as_json: bool, named: bool) -> None:
    if as_json:
        print(json.dumps(response.to_wire()), flush=True)
        return
    for name, answer in response.answers.items():
        named_id = f" id {answer.id}" if answer.id else ""
        say(f"{f'{_flat(name)}: ' if named else ''}{headline(answer)} [{answer.model}]{named_id}")
        rows = [(_flat(label)[:_LABEL_WIDTH], chance) for label, chance in _distribution(answer)]
        block = "█" if (sys.stdout.encoding or "").lower().startswith("utf") else "#"
        width = max(len(label) for label, _ in rows)
        for label, chance in rows:
            say(f"  {label:{width}}  {block * round(chance * _BAR_WIDTH):{_BAR_WIDTH}} {chance:4.0%}")
    for warning in response.warnings:
        warn(warning)


def _flat(text: str) -> str:
    return " ".join(text.split())


def _distribution(answer: Answer) -> list[tuple[str, float]]:
    if isinstance(answer, NoulAnswer):
        return [("yes", answer.probability), ("no", 1 - answer.probability)]
    if isinstance(answer, ChoiceAnswer):
        return sorted(answer.probabilities.items(), key=lambda row: -row[1])
    return [(f"{n} {as_text(text)}", answer.probabilities[n]) for n, text in enumerate(answer.legend)]
