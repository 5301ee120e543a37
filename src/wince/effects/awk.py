"""The shell that an awk program runs: `system`, `print | "command"` and `"command" | getline`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from wince.effects import tools
from wince.effects.command import Command, Handler, Reader, shown
from wince.effects.effect import Effect
from wince.effects.words import unescape

_STRING = r'"(?:\\.|[^"\\])*+"'
_PATTERN = r"(?:^|(?<=[(,~!{};&|\n]))[ \t]*+/(?:\\.|[^/\\\n])*+/"
_TOKEN = re.compile(rf"{_PATTERN}|{_STRING}?|\|[|&]?|[\w$]++|[^ \t]")
_STARTS = ("print", "printf", "while", "if", ";", "{", "}", "\n")


def _text(tokens: list[str]) -> str:
    """Strings side by side are joined, and anything else is only known at run time."""
    pieces = [token for token in tokens if token not in "()"]
    return "".join(unescape(one[1:-1]) if one[0] == '"' else " " if one == "," else "${field}" for one in pieces)


def _pipes(program: str) -> Iterator[tuple[str, str | None]]:
    """Each command, with what is printed to it."""
    tokens, start = _TOKEN.findall(program), 0
    for index, (token, following) in enumerate(pairwise(tokens)):
        if token in _STARTS:
            start = index + 1
        elif token in ("|", "|&"):
            left, start = tokens[start:index], index + 1
            if following == "getline" and any(one[0] == '"' for one in left):
                yield _text(left), None
            elif following[0] == '"' and len(following) > 1:
                yield _text([following]), _text(left or ["$0"]).replace("%s", "${field}")


def _awk(command: Command, reader: Reader) -> list[Effect]:
    calls = re.findall(rf"\bsystem\( *({_STRING}) *(\))?", " ".join(command.arguments))
    runs: list[tuple[str, str | None]] = [(_text([text]) + ("" if whole else "$field"), None) for text, whole in calls]
    runs += [run for word in command.operands(("-F", "-v")) if "|" in word for run in _pipes(shown(word))]
    effects = [
        effect
        for script, printed in runs
        for effect in reader.script(script, replace(command, stdin=printed, upstream=None))
    ]
    return effects + tools.reading(command, reader.workspace.project)


HANDLERS: dict[str, Handler] = dict.fromkeys(("awk", "gawk", "mawk", "nawk"), _awk)
