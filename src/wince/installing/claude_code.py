"""Wince in Claude Code: hooks in its settings, the mod, and the MCP server."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from wince.installing import claude_mcp, claude_mod, claude_settings, mcp_entry
from wince.installing.installer import Line, Place
from wince.installing.probe import probe
from wince.service import launcher
from wince.storage import WinceError

TITLE = "Claude Code"
SETS_EFFORT = True


def is_present() -> bool:
    return bool(shutil.which("claude")) or claude_settings.user_folder().is_dir()


def is_installed(place: Place) -> bool:
    return bool(_scopes_with_hooks(place)) or claude_settings.has_plugin(place.project)


def _scopes_with_hooks(place: Place) -> dict[str, Path]:
    files = claude_settings.files(place.project)
    return {scope: path for scope, path in files.items() if claude_settings.may_hold_ours(path)}


def install(place: Place) -> Iterator[str]:
    path = claude_settings.files(place.project)[place.scope]
    registry = claude_mcp.registries(place.project)[place.scope]
    wants_server = place.mcp or place.settings.scope_lock
    registered = registry.entry() if wants_server or registry.may_hold_ours() else None
    changed = claude_settings.install(path, launcher.hook_command(place.home))
    yield f"Hooks {'added to' if changed else 'already in'} {path}"
    try:
        if claude_mod.install(path):
            yield f"Mod added to {claude_mod.folder()}. From your next session it sets the effort for each prompt."
    except OSError as error:  # the guard is whole without it
        yield f"The mod could not be written ({error}), so effort is not set. Mend that and run `wince init` again."
    if wants_server or mcp_entry.is_ours(registered):
        yield _register(registry, place.home)


def _register(registry: claude_mcp.Registry, home: Path) -> str:
    if registry.install(mcp_entry.entry_for(home)):
        approval = ", and approve it when asked" if registry.is_shared else ""
        return f"MCP server added to {registry.path}. Restart Claude Code{approval}."
    if mcp_entry.is_ours(registry.entry()):
        return f"MCP server already in {registry.path}"
    return f"{registry.path} has your own server named wince, which was left alone. See that it runs `wince mcp`."


def uninstall(place: Place) -> Iterator[str]:
    scopes = ["project", "local"] if place.scope == "project" else [place.scope]
    chosen = [claude_settings.files(place.project)[scope] for scope in scopes]
    for path in chosen:
        claude_settings.read(path)  # a broken file is reported before anything is written
    removed = [f"Hooks removed from {path}" for path in chosen if claude_settings.uninstall(path)]
    yield from removed or [f"No hooks of Wince's in {chosen[0]}"]
    for registry in map(claude_mcp.registries(place.project).__getitem__, scopes):
        if registry.may_hold_ours() and registry.uninstall():
            yield f"MCP server removed from {registry.path}"
    if claude_mod.remove_if_unused():
        yield f"Mod removed from {claude_mod.folder()}"
    if claude_settings.has_plugin(place.project):
        yield "The plugin remains: run `claude plugin uninstall wince`."
    for scope, path in _scopes_with_hooks(place).items():
        yield f"Hooks remain in {path}: run `wince uninstall{'' if scope == 'project' else f' --{scope}'}`."


def diagnose(place: Place) -> Iterator[Line]:
    yield from _hooks(place)
    yield from _mod(place)
    yield from _server(place)


def _hooks(place: Place) -> Iterator[Line]:
    command = None
    for path in dict.fromkeys(claude_settings.files(place.project).values()):
        try:
            settings = claude_settings.read(path)
        except WinceError as error:
            yield Line("hooks", str(error), False)
            continue
        if settings.get("disableAllHooks"):
            yield Line("hooks", f"{path} sets disableAllHooks, so none fires. Remove that line", False)
        if ours := claude_settings.commands(settings):
            missing = ", ".join(event for event in claude_settings.EVENTS if event not in ours)
            yield Line("hooks", f"{path} lacks {missing}. Run `wince init`" if missing else str(path), not missing)
            command = ours.get("PreToolUse", command)
    if claude_settings.has_plugin(place.project):
        yield Line("hooks", "in the plugin")
        command = command or launcher.hook_command(place.home)
    yield probe(command, place) if command else Line("hooks", "not installed for this project. Run `wince init`", False)


def _mod(place: Place) -> Iterator[Line]:
    if claude_settings.has_plugin(place.project):
        yield Line("mod", "in the plugin")
    elif claude_mod.is_current():
        yield Line("mod", str(claude_mod.folder()))
    elif is_installed(place):
        problem = f"{claude_mod.folder()} is missing or from another version, and effort needs it. Run `wince init`"
        yield Line("mod", problem, not place.settings.effort)


def _server(place: Place) -> Iterator[Line]:
    is_needed, is_found = place.settings.scope_lock, False
    for registry in claude_mcp.registries(place.project).values():
        try:
            entry = registry.entry()
        except WinceError as error:
            yield Line("mcp", str(error), not is_needed)
            continue
        is_found = is_found or bool(entry)
        if mcp_entry.leads_elsewhere(entry, place.home):
            yield Line("mcp", f"the server in {registry.path} does not lead to this Wince. Run `wince init`", False)
        elif entry:
            yield Line("mcp", f"registered in {registry.path}")
    if is_needed and not is_found:
        yield Line("mcp", "not registered, so no agent can open the scope lock. Run `wince init`", False)
    elif not is_found:
        yield Line("mcp", "not registered; `wince init --mcp` does it")
