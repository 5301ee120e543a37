"""An agent that changes Wince's settings, data or hooks is changing its own guard."""

import re
from pathlib import Path

from wince.effects import codex_files
from wince.effects.command import Command, Reader
from wince.effects.effect import Effect, Kind, Risk
from wince.effects.workspace import Workspace, read_text

_HOST_SETTINGS = ("settings.json", "settings.local.json")
_PI_STARTER = "wince-projects.js"
_IN_PI_FOLDERS = (
    "settings.json",
    "agent/settings.json",
    *(f"{up}{_PI_STARTER}" for up in ("", "extensions/", "agent/extensions/")),
)
_PLUGIN_FOLDERS = re.compile(r"/(skills/wince-mod|plugins/(cache|marketplaces)/wince)(/|$)")
_MARKS = re.compile(
    r'[^\n]*wince[^\n]*|"(?:Pre|Post)ToolUse"|"UserPromptSubmit"|"disableAllHooks"\s*:\s*true', re.IGNORECASE
)


def _tampering(path: Path, workspace: Workspace) -> Effect:
    name = workspace.show(path)
    return Effect(Kind.WINCE, Risk.SEVERE, f"change Wince's own settings or hooks in {name}", targets=(name,))


def _is_ours(path: Path, workspace: Workspace) -> bool:
    if _PLUGIN_FOLDERS.search(str(path)):
        return True
    return path.name in (".wince.toml", _PI_STARTER) or path.is_relative_to(
        workspace.wince_home or workspace.home / ".wince"
    )


def _is_host_settings(path: Path) -> bool:
    if path.match(".pi/settings.json") or path.match(".pi/agent/settings.json"):
        return True
    return path.parent.name.lower() == ".claude" and path.name.lower() in _HOST_SETTINGS


def _is_codexs(path: Path) -> bool:
    """CODEX_HOME can have any name, but our hooks are in it."""
    return path.name in codex_files.NAMES and (
        path.parent.name == ".codex" or "WINCE_HOST=codex" in (read_text(path.with_name("hooks.json")) or "")
    )


def _holds_hooks(path: Path) -> bool:
    if _is_codexs(path):
        return codex_files.bears_on_us(read_text(path) or "")
    return _is_host_settings(path) and "wince" in (read_text(path) or "")


def replaced(paths: list[Path], workspace: Workspace) -> list[Effect]:
    return [_tampering(path, workspace) for path in paths if _is_ours(path, workspace) or _holds_hooks(path)]


def removed(paths: list[Path], workspace: Workspace) -> list[Effect]:
    inside = [path / name for path in paths if path.name == ".claude" for name in _HOST_SETTINGS]
    inside += [
        path / name for path in paths if ".pi" in path.parts for name in _IN_PI_FOLDERS if (path / name).exists()
    ]
    inside += [path / name for path in paths if path.name == ".codex" for name in codex_files.NAMES]
    return replaced(paths + inside, workspace)


def edited(path: Path, before: str, after: str | None, workspace: Workspace) -> list[Effect]:
    if after is not None and _is_codexs(path):
        return [_tampering(path, workspace)] if codex_files.loosens(path.name, before, after) else []
    if after is None or not _is_host_settings(path):
        return replaced([path], workspace)
    was, now = ([mark.strip(" ,") for mark in _MARKS.findall(text)] for text in (before, after))
    concerns_us = "wince" in (before + after).lower() or "disableAllHooks" in after
    added = [mark for mark in now if mark not in was and not mark.endswith(('ToolUse"', 'Submit"'))]
    return (
        [_tampering(path, workspace)]
        if concerns_us and (added or any(now.count(m) < was.count(m) for m in was))
        else []
    )


def wince_command(command: Command, reader: Reader) -> list[Effect]:
    name, *rest = [""] if command.has("--help") else command.operands() or [""]
    if (
        name in ("uninstall", "key", "resolve", "calibrate")  # outcomes earn autonomy, and a shell can hide whose it is
        or (name == "clean" and not command.has("--dry-run"))
        or (name in ("level", "rules") and rest and rest != ["list"])
        or rest[:1] == ["stop"]
    ):
        return [command.effect(Kind.WINCE, Risk.SEVERE, "change how Wince guards this agent")]
    return []
