"""Reads files of one JSON value a line, as editors and shells really save them."""

import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wince.decision.questions import QuestionError
from wince.storage import WinceError, decode

MAX_LINE = 8_000_000


def is_standard_input(file: Path | None) -> bool:
    return file is None or str(file) == "-"


def numbered_lines(file: Path | None) -> Iterator[tuple[int, str]]:
    """Each line as soon as it arrives, so that a program can keep a pipe open. Blank lines are skipped."""
    piped = is_standard_input(file)
    if file is not None and not piped and (file.is_dir() or not file.exists()):
        raise WinceError(f"{file} is {'a folder' if file.is_dir() else 'not there'}. Name a file of JSON lines")
    with open(sys.stdin.fileno() if piped else str(file), "rb", closefd=not piped) as raw:
        wide = raw.peek(2)[:2] in (b"\xff\xfe", b"\xfe\xff")
        # Latin-1 keeps every byte, so that each line can be decoded on its own.
        text = io.TextIOWrapper(raw, "utf-16" if wide else "latin-1", "replace")
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
            rest = line
            while len(line) > MAX_LINE and rest and not rest.endswith("\n"):
                rest = text.readline(MAX_LINE)
            if (whole := line if wide or len(line) > MAX_LINE else decode(line.encode("latin-1"))).strip():
                yield number, whole


def whole_text(file: Path | None) -> str:
    with open(
        sys.stdin.fileno() if is_standard_input(file) else str(file), "rb", closefd=not is_standard_input(file)
    ) as raw:
        content = raw.read(MAX_LINE + 1)
    if len(content) > MAX_LINE:
        raise WinceError(f"The text is over {MAX_LINE:,} bytes. Send only the part that matters")
    return decode(content)


def parse_line(line: str) -> Any:
    from wince.asking import parse_json

    if len(line) > MAX_LINE:
        raise QuestionError([], f"is over {MAX_LINE:,} bytes; send less")
    if line.strip() in ("[", "]"):
        raise QuestionError(
            [], "is part of a JSON array; write each object whole on one line, with no brackets or commas"
        )
    try:
        return parse_json(line.strip())
    except QuestionError as error:
        raise QuestionError([], f"{error.problem}; write each object whole on one line") from None
