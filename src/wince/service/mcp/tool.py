"""What an MCP tool is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from wince.asking import Asker
from wince.decision.questions import QuestionError
from wince.models.hosted.providers import is_hosted


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[BaseModel]
    result: type[BaseModel]
    run: Callable[[Any, Asker], tuple[str, BaseModel]]
    """Takes the validated arguments, and returns one line with the result. It may raise `WinceError`."""
    read_only: bool = True


def permitted(named: str | None, asker: Asker) -> tuple[str, ...]:
    """The agent is not the user: it may not send anything to a service that the user has not chosen."""
    models = asker.resolve(named or None)
    if any(is_hosted(one) and one not in (*asker.default, *asker.settings.model) for one in models):
        raise QuestionError(["model"], "is hosted, and the user has not named it in `model` or `wince mcp --model`")
    return models
