"""Numbers, times and users' text, as the views show them."""

import time
from pathlib import Path

from wince.effects.effect import one_line
from wince.redact import printable

ANSWERS = {
    "approved": "you approved",
    "refused": "you refused",
    "unanswered": "no answer seen",
    "watched": "only recorded, in watch mode",
}


def counted(count: float, thing: str, plural: str = "") -> str:
    return f"{count:,} {thing if count == 1 else plural or thing + 's'}"


def latest(sessions: int) -> str:
    return f"the latest {sessions} sessions" if sessions > 1 else "the latest session"


def rounded(count: float, billions: str = "B") -> str:
    for size, letter in ((1e9, billions), (1e6, "M"), (1e3, "k")):
        if count >= size * 0.9995:
            return f"{count / size:.3g}{letter}"
    return f"{count:.0f}"


def moment(seconds: float, pattern: str = "%Y-%m-%d %H:%M") -> str:
    return time.strftime(pattern, time.localtime(seconds))


def place(project: str) -> str:
    path, home = Path(project), Path.home().resolve()
    return str("~" / path.relative_to(home)) if path.is_relative_to(home) else project


def line(text: str, width: int = 200) -> str:
    return printable(one_line(text, width))


def coverage(days: int, project: str | None) -> str:
    return (
        f"the last {'day' if days == 1 else counted(days, 'day')}, in {place(project) if project else 'all projects'}"
    )
