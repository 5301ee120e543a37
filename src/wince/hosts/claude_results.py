"""The text of a Claude Code tool result, and the same result with other text."""

import json
import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from wince.hosts.fields import Row
from wince.storage import well_formed

MAX_PERSISTED = 1_000_000
"""In bytes. More could not be redacted and trimmed within a hook's deadline."""
_PREVIEW, _AROUND_PREVIEW = 2_000, 100
_UNFINISHED = ("interrupted", "backgroundTaskId", "backgroundedByUser", "timedOutAfterMs")
_PERSISTED = ("persistedOutputPath", "persistedOutputSize")
_BINARY = ("image", "audio", "document", "pdf", "parts")
_BINARY_FIELDS = ("base64", "blob", "image", "image_data")
_SHOWN = {
    "Agent": ("content",),
    "Task": ("content",),
    "Glob": ("filenames",),
    "Grep": ("content", "filenames"),
    "Read": ("file",),
    "WebFetch": ("result",),
    "WebSearch": ("results",),
    # Their responses hold the whole file, but the agent is only told that it was written.
    "Edit": ("filePath",),
    "MultiEdit": ("filePath",),
    "NotebookEdit": ("error", "notebook_path"),
    "Write": ("filePath",),
}
"""The fields of a response that reach the agent. Of several, the first that has any text."""


class Result(NamedTuple):
    output: str
    failed: bool
    room: int


def read(tool: str, payload: Row) -> Result:
    response = payload.get("tool_response")
    if payload.get("hook_event_name") == "PostToolUseFailure":
        return Result(_text(payload.get("error")), True, 0)
    if tool == "Bash" and isinstance(response, dict):
        return _command(response)
    if tool.startswith("mcp__"):
        if isinstance(response, dict) and "content" not in response:
            return Result(_text(json.dumps(response, ensure_ascii=False)), False, 0)
        text = _text(response)
        return Result(text, False, len(text) if _is_plain(response) else 0)
    if tool in _SHOWN and isinstance(response, dict):
        if response.get("type") == "text" and isinstance(file := response.get("file"), dict):
            return Result(_text(file.get("content")), False, 0)
        fields = () if response.get("type") in _BINARY else _SHOWN[tool]
        return Result(next(filter(None, (_text(response.get(name)) for name in fields)), ""), False, 0)
    return Result(_text(response), False, 0)


def replaced(payload: Row, output: str) -> Any:
    """Claude Code ignores a replacement that lacks the original's shape, and wraps one that names a saved file."""
    response = payload["tool_response"]
    if isinstance(response, dict):
        rest = {name: value for name, value in response.items() if name not in _PERSISTED}
        return rest | {"stdout": output, "stderr": ""}
    return output if isinstance(response, str) else [{"type": "text", "text": output}]


def _command(response: Row) -> Result:
    if response.get("isImage"):
        return Result("", False, 0)
    if response.get("structuredContent"):
        return Result(_text(response["structuredContent"]), False, 0)
    stdout, stderr = _text(response.get("stdout")), _text(response.get("stderr")).strip("\n")
    is_finished = not any(response.get(name) for name in _UNFINISHED)
    if not (path := response.get("persistedOutputPath")):
        text = _joined([stdout, stderr])
        return Result(text, False, len(text) if is_finished else 0)
    cut = stdout.rfind("\n", 0, _PREVIEW)
    preview = stdout[: cut if cut > _PREVIEW // 2 else _PREVIEW]
    if not is_finished or not isinstance(path, str) or (whole := _saved(path, preview)) is None:
        return Result(_joined([stdout, stderr]), False, 0)
    return Result(_joined([whole, stderr]), False, min(_PREVIEW, len(preview) + len(path) + _AROUND_PREVIEW))


def _saved(path: str, preview: str) -> str | None:
    """The whole output, unless the file is too large or holds something else."""
    try:
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            content = file.read(MAX_PERSISTED + 1)
    except OSError:
        return None
    text = content.decode("utf-8", "replace")
    return text if len(content) <= MAX_PERSISTED and text.lstrip().startswith(preview.strip()[:200]) else None


def _is_plain(response: Any) -> bool:
    if isinstance(response, list):
        return all(isinstance(block, dict) and block.get("type") == "text" for block in response)
    return isinstance(response, str)


def _text(value: Any) -> str:
    """All the text in a value, without pictures and the labels of content blocks."""
    texts, waiting = [], [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            texts.append(item)
        elif isinstance(item, list):
            waiting += reversed(item)
        elif isinstance(item, dict) and item.get("type") not in _BINARY:
            waiting += [item[name] for name in reversed(item) if name not in ("type", "tool_use_id", *_BINARY_FIELDS)]
    return well_formed(_joined(texts))


def _joined(texts: Iterable[str]) -> str:
    return "\n".join(filter(None, texts))
