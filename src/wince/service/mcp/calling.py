"""Runs a tool by its name, for MCP and for pi. Whatever fails, the agent gets a result."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from wince.asking import Asker, error_type
from wince.redact import printable, redact
from wince.service.mcp import decisions, outcomes, routing, scope
from wince.storage import WinceError, well_formed

TOOLS = {tool.name: tool for module in (decisions, outcomes, routing, scope) for tool in module.TOOLS}
RECOVERY = {
    "invalid_request": "Correct that field and call again.",
    "request_too_large": "Send only the part of the state that matters.",
    "model_unavailable": "Decide without this tool, and tell the user to run `wince doctor`.",
}


class Failure(BaseModel):
    type: Literal["error"]
    kind: str = Field(description="invalid_request, request_too_large or model_unavailable.")
    error: str
    recovery: str


class Called(NamedTuple):
    line: str
    result: BaseModel


def call(new_asker: Callable[[], Asker], name: str, given: Mapping[str, Any]) -> Called:
    if (tool := TOOLS.get(name)) is None:
        return _failed(f"name: {name[:60]!r} is no tool; use one of {', '.join(TOOLS)}", "invalid_request")
    try:
        line, result = tool.run(tool.arguments.model_validate(given), new_asker())
        return Called(_one_line(line), result)
    except ValidationError as error:
        faults = {str((fault["loc"] or ["arguments"])[0]): fault["msg"] for fault in reversed(error.errors())}
        return _failed("; ".join(f"{field}: {fault}" for field, fault in faults.items()), "invalid_request")
    except Exception as error:
        return failure_of(error)


def failure_of(error: Exception) -> Called:
    if isinstance(error, WinceError):
        return _failed(str(error), error_type(error))
    return _failed(f"Wince failed ({type(error).__name__}: {error})", "model_unavailable")


def _failed(cause: str, kind: str) -> Called:
    failure = Failure(type="error", kind=kind, error=_one_line(redact(cause)).rstrip("."), recovery=RECOVERY[kind])
    return Called(f"{failure.error}. {failure.recovery}", failure)


def _one_line(text: str) -> str:
    return printable(" ".join(well_formed(text).split()))
