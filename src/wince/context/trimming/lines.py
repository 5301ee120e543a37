"""Reads output into lines, as a terminal would show them, and tells what each one is."""

import re
import string
import tomllib
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from importlib.resources import files
from typing import Any

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]{0,40}[ -/]?[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\([A-Z0-9]|[78=>])")
_BACK_TO_START = re.compile(r"\x1b\[[01]?G")
_MATCHED = 400
"""Rules see this much of a line, so that no pattern's cost depends on the output."""
_ONLY_LETTERS = bytes(code if chr(code) in string.ascii_lowercase else ord(" ") for code in range(256))


class Kind(StrEnum):
    BLANK = "blank"
    PASSED = "passed"
    QUIET = "quiet"
    """Names a test or a command, whose words raise no alarm."""
    PROGRESS = "progress"
    LOG = "log"
    ALARM = "alarm"
    """An error, a failure or a warning."""
    NOTE = "note"
    FRAME = "frame"
    LIBRARY = "library"
    EXCERPT = "excerpt"
    DETAIL = "detail"
    OTHER = "other"


ROUTINE = frozenset({Kind.PASSED, Kind.QUIET, Kind.PROGRESS, Kind.LOG})
FRAMES = frozenset({Kind.FRAME, Kind.LIBRARY})


@dataclass(slots=True)
class Line:
    text: str
    body: str
    """Without its indent, and without what a wrapper put before it."""
    indent: int
    kind: Kind


class Rules:
    def __init__(self, known: dict[str, Any]) -> None:
        self.known = known
        self.prefix, self.calm, self.signs, self.library, self.starts_test, self.fails_test = (
            re.compile(known[name]) for name in ("prefix", "calm", "signs", "library", "starts_test", "fails_test")
        )
        self._overrules = re.compile(known["overrules"])
        self._first, self._last = (
            re.compile("|".join(f"(?P<{kind}>{'|'.join(rule[1] for rule in rules)})" for kind, rules in stage.items()))
            for stage in (known["first"], known["last"])
        )
        phrases = [word.replace("_", " ") for word in known["alarms"].split()]
        self._cues = frozenset(max(_letters(phrase), key=len) for phrase in phrases)
        words = "|".join(phrases)
        self._words = re.compile(rf"(?<![\w/\\-])(?<![a-z]\.)(?:{words})(?![\w/\\]|[-.][a-z])")

    def is_alarming(self, text: str) -> bool:
        lowered = text.lower()
        may_be = not self._cues.isdisjoint(_letters(lowered))  # far quicker than the pattern
        return bool((may_be and self._words.search(self.calm.sub("", lowered))) or self.signs.search(text))

    def alarms_in(self, text: str) -> list[int]:
        found = (*self._words.finditer(text.encode("ascii", "replace").decode().lower()), *self.signs.finditer(text))
        return sorted(one.start() for one in found)

    def kind_of(self, body: str) -> Kind:
        if not body:
            return Kind.BLANK
        start = body[:_MATCHED]
        if found := self._first.match(start):
            kind = Kind(found.lastgroup or "")
            if kind is Kind.FRAME and self.library.search(start):
                return Kind.LIBRARY
            if kind in ROUTINE and self._overrules.search(body):
                return Kind.ALARM
            if kind not in ROUTINE or len(body) <= _MATCHED:
                return kind
        if self.is_alarming(body):
            return Kind.ALARM
        return Kind(found.lastgroup or "") if (found := self._last.match(start)) else Kind.OTHER


def _letters(text: str) -> list[bytes]:
    return text.encode("ascii", "replace").translate(_ONLY_LETTERS).split()


@cache
def rules() -> Rules:
    return Rules(tomllib.loads(files(__package__).joinpath("lines.toml").read_text("utf-8")))


def read(output: str) -> list[Line]:
    """One for each line of the output, so that their numbers hold in the archive."""
    known = rules()
    plain = _ESCAPE.sub("", _BACK_TO_START.sub("\r", output)) if "\x1b" in output else output
    lines = [_line(text, known) for text in plain.removesuffix("\n").split("\n")]
    if failed := {found[1] for one in lines if (found := known.fails_test.match(one.body))}:
        for one in lines:
            if (found := known.starts_test.match(one.body)) and found[1] in failed:
                one.kind = Kind.ALARM
    return lines


def _line(text: str, known: Rules) -> Line:
    text = text.rstrip()
    if "\r" in text:
        *overwritten, last = text.split("\r")
        alarms = [part for part in dict.fromkeys(overwritten) if known.kind_of(part.strip()) is Kind.ALARM]
        if alarms:
            text = "\n".join([*alarms, last])
            return Line(text, text, 0, Kind.ALARM)
        text = last
    inner = text[found.end() :] if (found := known.prefix.match(text, 0, _MATCHED)) else text
    body = inner.lstrip()
    return Line(text, body, len(inner) - len(body), known.kind_of(body))
