"""Whether a change to one of Codex's files would loosen Wince's hold there. No I/O."""

import json
import tomllib
from collections.abc import Callable
from typing import Any

NAMES = ("hooks.json", "config.toml")
_MARKS = ("wince", "trusted_hash", "trust_level")
"""The user's file does not name Wince where it trusts a project's hooks."""


def bears_on_us(text: str) -> bool:
    return any(mark in text for mark in _MARKS)


def loosens(name: str, before: str, after: str) -> bool:
    read: Callable[[str], object] = _in_hooks if name == "hooks.json" else _in_config
    try:
        return read(before) != read(after)
    except (ValueError, TypeError, AttributeError, RecursionError):  # Codex would ignore the file
        return bears_on_us(before)


def _in_hooks(text: str) -> object:
    """Our groups, with the positions by which Codex trusts them. One hook of an unknown type voids the file."""
    settings = json.loads(text or "{}")
    groups = {(event, n): one for event, found in settings.get("hooks", {}).items() for n, one in enumerate(found)}
    ours = {place: group for place, group in groups.items() if "wince" in json.dumps(group)}
    kinds = {handler.get("type") for group in groups.values() for handler in group.get("hooks", [])}
    return ours and (ours, kinds - {"command", "mcp_tool", "prompt", "agent"}, settings.keys() - {"description"})


def _in_config(text: str) -> object:
    config: dict[str, Any] = tomllib.loads(text)
    return (
        config.get("hooks", {}).get("state"),
        config.get("allow_managed_hooks_only"),
        [
            name
            for name, is_on in config.get("features", {}).items()
            if name.endswith(("hooks", "plugins")) and not is_on
        ],
        {name: one["trust_level"] for name, one in config.get("projects", {}).items() if "trust_level" in one},
        {name: one for name, one in config.get("plugins", {}).items() if "wince" in name},
        config.get("mcp_servers", {}).get("wince"),
    )
