"""What a model's name means. Nothing heavy is imported here."""

import difflib
from collections.abc import Sequence

from wince.decision.questions import QuestionError
from wince.models.hosted.providers import PROVIDERS, is_hosted
from wince.models.laya.store import VARIANTS, parse_name

LOCAL, NONE = "local", "none"
LAYA = tuple(f"laya:{variant}" for variant in VARIANTS)
KNOWN = (LOCAL, *LAYA, *PROVIDERS, NONE)


def is_jev(name: str) -> bool:
    """What Jev's clients send by default. It is no choice of a hosted model, so it means the user's default."""
    return name.rpartition("/")[2].startswith("jev") and not is_hosted(name)


def split(given: str | Sequence[str]) -> tuple[str, ...]:
    """A chain is a list of names, or one string with commas."""
    parts = given.split(",") if isinstance(given, str) else given
    if not isinstance(parts, list | tuple) or not all(isinstance(part, str) for part in parts):
        raise QuestionError(["model"], "must be a model's name or a list of names")
    names = tuple(LOCAL if part.startswith(f"{LOCAL}:") else part for part in map(str.strip, parts) if part)
    if not names:
        raise QuestionError(["model"], "is empty; name a model, such as local")
    for name in names:
        if name not in (LOCAL, NONE) and not (parse_name(name) or is_hosted(name) or is_jev(name)):
            near = difflib.get_close_matches(name.lower(), KNOWN, 1)
            remedy = f"did you mean {near[0]}?" if near else f"use an address or one of {', '.join(KNOWN)}"
            raise QuestionError(["model"], f"{name[:60]!r} is unknown; {remedy}")
    return names


def configured(given: Sequence[str]) -> tuple[str, ...]:
    """In the settings, Jev's name has no default behind it but the local model."""
    return tuple(LOCAL if is_jev(name) else name for name in split(given))
