"""Labelled examples for one question: from files as people save them, from Python, or from the ledger."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from wince import mistakes
from wince.decision.identity import key_of, option_named, sorted_options
from wince.decision.questions import Question, QuestionError, Request, Text, question_from
from wince.ledger import outcomes
from wince.ledger.scrubbing import CUT
from wince.ledger.store import Ledger
from wince.storage import WinceError, decode

_SEPARATORS, _LINES_OF_TITLE, _LONGEST_CELL = ",;\t|", 50, 8_000_000
_SHAPE = "Give CSV with the columns text and label, or one JSON object a line with text (or state) and label"
Rows = Iterator[tuple[str, Any]]
"""Each with its place, for messages."""


@dataclass(frozen=True)
class Example:
    state: Text
    truth: int
    """A place in the question's `sorted_options`."""
    source: str = ""


def _text_of(file: Path) -> str:
    try:
        content = file.read_bytes()
    except OSError as error:
        raise WinceError(f"{file} cannot be read ({error.strerror}). Check the path") from None
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise WinceError(f"{file} is a workbook or an archive. Save it as CSV")
    if "\0" in (text := decode(content)):
        raise WinceError(
            f"{file} holds NUL characters, so it is not text in an encoding that Wince can tell. Save it as UTF-8"
        )
    # The fence that comes with a copy from a chat. Lines keep their numbers.
    return fenced[1] if (fenced := re.fullmatch(r"```\w*(\n.*\n)```\s*", text, re.DOTALL)) else text


def question_in(file: Path) -> Question:
    """It may stand alone, under an id, or as the only question of a request."""
    try:
        given = json.loads(_text_of(file))
        given = given.get("questions", given) if isinstance(given, dict) else given
        if isinstance(given, dict) and given and all(isinstance(one, dict) and "type" in one for one in given.values()):
            if len(given) > 1:
                raise WinceError(f"{file} holds {len(given)} questions. A calibration is for one: keep only that")
            [given] = given.values()
        return question_from(given, ["question"])
    except QuestionError as error:
        raise WinceError(f"{file}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise WinceError(
            f"{file} is not valid JSON ({mistakes.in_json(error)}). Write one System One question in it"
        ) from None


def from_file(file: Path, question: Question) -> list[Example]:
    text = _text_of(file)
    rows = _table(file, text) or _json(file, text)
    if not (examples := [_example(f"{file}, {place}", row, question) for place, row in rows]):
        raise WinceError(f"{file} holds no examples. {_SHAPE}")
    return examples


def from_rows(rows: Iterable[Any], question: Question) -> list[Example]:
    return [_example(f"examples[{place}]", row, question) for place, row in enumerate(rows)]


def from_ledger(ledger: Ledger, question: Question) -> tuple[list[Example], int]:
    """The person's outcomes only. With the number that were left out, because their states were too long to keep."""
    resolved = outcomes.resolved_for(ledger, key_of(question))
    whole = [one for one in resolved if not (isinstance(one.state, str) and one.state.endswith(CUT))]
    examples = [Example(one.state, one.question.options.index(str(one.outcome)), f"judgment {one.id}") for one in whole]
    return examples, len(resolved) - len(whole)


def _tidy(value: Any) -> Any:
    """Spreadsheets pad cells, and put in spaces that do not break."""
    return value.replace("\xa0", " ").strip() if isinstance(value, str) else value


def _example(source: str, row: Any, question: Question) -> Example:
    if isinstance(row, tuple | list) and len(row) == 2:
        row = {"text": row[0], "label": row[1]}
    if not isinstance(row, Mapping):
        raise WinceError(f"{source} is not an object with text (or state) and label")
    fields = {str(key).strip().lower(): _tidy(one) for key, one in row.items()}
    state = fields.get("state") if fields.get("text") in (None, "") else fields["text"]
    for name, value in {"text (or state)": state, "label": fields.get("label")}.items():
        if value is None or value == "":
            raise WinceError(f"{source} has no {name}. Fill it in, or delete the row")
    try:
        state = Request.from_wire({"state": state, "questions": {"question": question}}).state
        return Example(state, sorted_options(question).index(option_named(question, fields["label"], "label")), source)
    except QuestionError as error:
        raise WinceError(f"{source}: {error}") from None


def _json(file: Path, text: str) -> Rows:
    with suppress(ValueError, RecursionError):
        if isinstance(whole := json.loads(text), list):
            yield from ((f"item {place}", row) for place, row in enumerate(whole, 1))
            return
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if lines and not any(line.startswith("{") for _, line in lines[:_LINES_OF_TITLE]):
        raise WinceError(f"{file} has no header that names text and label; it starts {lines[0][1][:60]!r}. {_SHAPE}")
    started = False
    for number, line in lines:
        if not (started := started or "{" in line):
            continue  # a title
        try:
            yield f"line {number}", json.loads(line)
        except (ValueError, RecursionError) as error:
            problem = mistakes.in_json(error).partition(": line ")[0]
            raise WinceError(f"{file}, line {number} is not valid JSON ({problem}). Write one object a line") from None


def _names(cells: Iterable[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _table(file: Path, text: str) -> Rows | None:
    """The header shows the separator, and whatever is above it is a title."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    stream = io.StringIO(text)
    for number, line in enumerate(islice(stream, _LINES_OF_TITLE), 1):
        if line.lstrip().startswith(("{", "[{")):
            return None
        for separator in _SEPARATORS:
            header = _names(next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), []))
            if "label" in header and {"text", "state"} & {*header}:
                if repeated := [name for name in ("text", "state", "label") if header.count(name) > 1]:
                    raise WinceError(f"{file} has two columns named {repeated[0]}. Rename one")
                return _records(file, stream, separator, header, number)
    return None


def _records(file: Path, stream: io.StringIO, separator: str, header: list[str], above: int) -> Rows:
    reader, line = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True), above + 1
    try:
        for cells in reader:
            if any(_names(cells[len(header) :])):
                raise WinceError(f"{file}, line {line} has more cells than the header. Quote texts with {separator!r}")
            if any(_names(cells)) and _names(cells) != header:
                row: dict[str, Any] = dict(zip(header, cells, strict=False))
                with suppress(ValueError, RecursionError):
                    if row.get("state", "").lstrip().startswith(("{", "[")):
                        row["state"] = json.loads(row["state"])
                yield f"line {line}", row
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise WinceError(f"{file}, line {line} has a stray or unclosed quote ({error}). Mend it") from None
