"""Wince's entries in Claude Code's settings, as a guest beside other hooks."""

import contextlib
import os
from pathlib import Path
from typing import Any

from wince.installing import json_file
from wince.service.launcher import MARKER
from wince.storage import WinceError, decode

EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "Stop",
)
_TIMEOUT_SECONDS = 10


def user_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").absolute()


def files(project: Path) -> dict[str, Path]:
    local = project / ".claude"
    return {
        "global": user_folder() / "settings.json",
        "project": local / "settings.json",
        "local": local / "settings.local.json",
    }


def read(path: Path) -> dict[str, Any]:
    settings = json_file.read(path)
    hooks = settings.get("hooks") or {} if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(isinstance(groups, list) for groups in hooks.values()):
        raise WinceError(
            f'{path} should be an object whose "hooks" maps events to lists. Mend it; it was left as it is'
        )
    return dict(settings)


def may_hold_ours(path: Path) -> bool:
    """Even if the file is broken."""
    return path.is_file() and MARKER in decode(path.read_bytes())


def has_plugin(project: Path) -> bool:
    """Whether Wince's plugin is enabled there. The narrowest scope that names it decides."""
    named: dict[str, Any] = {}
    for path in files(project).values():
        with contextlib.suppress(WinceError, OSError):
            if isinstance(plugins := read(path).get("enabledPlugins"), dict):
                named |= plugins
    return any(on for name, on in named.items() if name.startswith("wince@"))


def handlers_of(group: Any) -> list[Any]:
    return group["hooks"] if isinstance(group, dict) and isinstance(group.get("hooks"), list) else []


def _is_ours(handler: Any) -> bool:
    return isinstance(handler, dict) and str(handler.get("command", "")).endswith(MARKER)


def commands(settings: dict[str, Any]) -> dict[str, str]:
    """Our command for each event that has one."""
    return {
        event: handler["command"]
        for event, groups in (settings.get("hooks") or {}).items()
        for group in groups
        for handler in filter(_is_ours, handlers_of(group))
    }


def _without_ours(settings: dict[str, Any]) -> dict[str, list[Any]]:
    hooks = {}
    for event, groups in (settings.get("hooks") or {}).items():
        kept = []
        for group in groups:
            others = [handler for handler in handlers_of(group) if not _is_ours(handler)]
            if len(others) == len(handlers_of(group)):
                kept.append(group)
            elif others:
                kept.append(group | {"hooks": others})
        if kept or not groups:
            hooks[event] = kept
    return hooks


def install(path: Path, command: str) -> bool:
    """Returns whether the file changed."""
    settings = read(path)
    if commands(settings) == dict.fromkeys(EVENTS, command):
        return False
    hooks = _without_ours(settings)
    for event in EVENTS:
        handler = {"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}
        hooks.setdefault(event, []).append({"hooks": [handler]})
    json_file.write(path, settings | {"hooks": hooks})
    return True


def uninstall(path: Path) -> bool:
    settings = read(path)
    if not commands(settings):
        return False
    settings["hooks"] = _without_ours(settings)
    if not settings["hooks"]:
        del settings["hooks"]
    json_file.write(path, settings)
    return True
