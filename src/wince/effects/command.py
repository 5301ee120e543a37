"""One simple command, after the shell has been read, and how to pick its arguments apart."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Protocol, Self

from wince.effects.budget import Budget
from wince.effects.effect import Effect, Kind, Risk, one_line
from wince.effects.workspace import Workspace

UNKNOWN = "\ue000"
"""Marks the place in a word where a value is only known when the command runs."""


def shown(word: str) -> str:
    return word.replace(UNKNOWN, "")


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    cwd: Path | None
    """None when the folder is unknown, or on another machine."""
    text: str
    """As the agent wrote it, wrappers included."""
    stdin: str | None = None
    upstream: "Command | None" = None
    place: str = ""
    """Another machine or a container, as in "on the server web1"."""
    variables: dict[str, str] = field(default_factory=dict)
    """Those that are set for this command alone."""

    @property
    def name(self) -> str:
        base = self.words[0].rsplit("/", 1)[-1] if self.words else ""
        return re.sub(r"\.(sh|exe|cmd|bat)$", "", base)

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.words[1:]

    def running(self, words: Iterable[str]) -> Self:
        return replace(self, words=tuple(words))

    def has(self, *flags: str) -> bool:
        """Whether any flag is given. `-f` is found in `-rf`, `--x` in `--x=1`, and `--x=1` in `--x 1`."""
        given = self.arguments[: self.arguments.index("--")] if "--" in self.arguments else self.arguments
        return any(
            _is_flag(word, following, flag)
            for word, following in zip(given, (*given[1:], ""), strict=False)
            if word.startswith("-")
            for flag in flags
        )

    def values(self, *flags: str) -> list[str]:
        found = []
        for word, following in zip(self.arguments, (*self.arguments[1:], None), strict=False):
            for flag in flags:
                if word == flag and following is not None:
                    found.append(following)
                elif word.startswith(flag + "="):
                    found.append(word[len(flag) + 1 :])
                elif len(flag) == 2 and word.startswith(flag) and word != flag:
                    found.append(word[2:])
        return found

    def value(self, *flags: str) -> str | None:
        return next(iter(self.values(*flags)), None)

    def operands(self, valued: Collection[str] = ()) -> list[str]:
        """The arguments that are neither options nor values of the `valued` options."""
        found: list[str] = []
        words = iter(self.arguments)
        for word in words:
            if word == "--":
                found.extend(words)
            elif word in valued:
                next(words, None)
            elif not word.startswith("-") or word == "-":
                found.append(word)
        return found

    def after_options(self, valued: Collection[str] = ()) -> tuple[str, ...]:
        """Everything from the first operand on."""
        index = 1
        while index < len(self.words) and self.words[index].startswith("-") and self.words[index] != "-":
            if self.words[index] == "--":
                return self.words[index + 1 :]
            index += 2 if _takes_value(self.words[index], valued) else 1
        return self.words[index:]

    def effect(
        self,
        kind: Kind,
        risk: Risk,
        does: str,
        targets: Iterable[str] = (),
        *,
        loss: str = "",
        makes: Iterable[str] = (),
        paths: Iterable[Path] = (),
    ) -> Effect:
        return Effect(
            kind,
            risk,
            shown(f"{does} {self.place}".strip()),
            one_line(self.text),
            tuple(map(shown, targets)),
            tuple(paths),
            tuple(makes),
            shown(loss),
        )


def with_items(words: tuple[str, ...], mark: str, items: list[str]) -> list[str]:
    """The words, with the items in place of the mark."""
    filled = []
    for word in words:
        filled += items if word == mark else [word.replace(mark, items[0] if len(items) == 1 else f"{UNKNOWN}$file")]
    return filled


def _takes_value(option: str, valued: Collection[str]) -> bool:
    """In `-Hu app` the last letter does, and in `-uapp` the value is attached."""
    letters = [f"-{letter}" in valued for letter in option[1:]] if re.fullmatch(r"-[A-Za-z]{2,4}", option) else []
    return option in valued or (any(letters[-1:]) and not any(letters[:-1]))


def _is_flag(word: str, following: str, flag: str) -> bool:
    if len(flag) == 2 and re.fullmatch(r"-[A-Za-z0-9]{1,6}", word):
        return flag[1] in word
    forms = (word, word.split("=", 1)[0], f"{word}={following}", f"{word[:2]}={word[2:]}")
    return any(fnmatchcase(form, flag) for form in forms)


@dataclass(frozen=True)
class Ran:
    command: Command
    effects: list[Effect]
    in_script: bool = False
    """It comes from a script or a task file, and not from the call's own text."""


@dataclass(frozen=True)
class Redirected:
    command: Command
    target: str
    content: str | None
    appends: bool
    in_script: bool = False


class Reader(Protocol):
    """Lets the reader of one tool hand nested commands back."""

    workspace: Workspace
    budget: Budget
    steps: list[Ran | Redirected]

    def knows(self, program: str) -> bool: ...

    def evaluate(self, text: str, caller: Command) -> list[Effect]:
        """In the caller's own shell, which keeps what the text sets."""

    def command(self, command: Command) -> list[Effect]: ...

    def script(self, text: str, caller: Command, arguments: tuple[str, ...] = ()) -> list[Effect]: ...


Handler = Callable[[Command, Reader], list[Effect]]
