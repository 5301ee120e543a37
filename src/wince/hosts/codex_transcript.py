"""What Codex's hooks leave out and its rollout has: earlier prompts, and exit codes."""

from collections.abc import Iterator
from pathlib import Path

from wince.hosts.fields import Row, mapping_in, object_in, text_in
from wince.hosts.tail import marked_lines

_FOR_PROMPTS, _FOR_A_CALL = 32_000_000, 500_000
"""In bytes, from the end."""


def prompts(rollout: Path) -> list[str]:
    """User-role messages to the model also hold injected context, so only these events count."""
    found = [
        text_in(event, "message") if event.get("type") == "user_message" else text_in(item, "content")
        for event in _events(rollout, _FOR_PROMPTS, b'"UserMessage"', b'"user_message"')
        for item in [mapping_in(event, "item")]
        if event.get("type") == "user_message"
        or (event.get("type"), item.get("type")) == ("item_completed", "UserMessage")
    ]
    return list(filter(None, found))


def exit_code(rollout: Path, call_id: str) -> int | None:
    for event in _events(rollout, _FOR_A_CALL, f'"{call_id}"'.encode()):
        item = mapping_in(event, "item")
        if item.get("id") == call_id and isinstance(code := item.get("exit_code"), int):
            return code
    return None


def _events(rollout: Path, size: int, *marks: bytes) -> Iterator[Row]:
    for line in marked_lines(rollout, size, *marks):
        if (row := object_in(line.decode("utf-8", "replace"))) and row.get("type") == "event_msg":
            yield mapping_in(row, "payload")
