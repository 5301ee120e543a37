"""The text of a Claude Code tool result, and the same result with other text."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple


class Result(NamedTuple):
    output: str
    failed: bool
    room: int


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)


def read(tool: str, payload: Mapping[str, Any]) -> Result:
    failed = payload.get("hook_event_name") == "PostToolUseFailure"
    text = "\n".join(filter(None, _texts(payload.get("error" if failed else "tool_response"))))
    return Result(text.encode("utf-8", "replace").decode(), failed, len(text) if tool == "Bash" and not failed else 0)


def replaced(payload: Mapping[str, Any], output: str) -> Any:
    """Claude Code ignores a replacement that lacks the original's shape."""
    return {**payload["tool_response"], "stdout": output, "stderr": ""}
