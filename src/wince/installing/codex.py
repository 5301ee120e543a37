"""Wince in Codex: hooks in `hooks.json`, and the MCP server in `config.toml`."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from wince.effects.workspace import read_text
from wince.hosts import codex
from wince.hosts.fields import mapping_in, text_in
from wince.installing import claude_settings, codex_settings, codex_trust, mcp_entry
from wince.installing.codex_settings import EVENTS, Hook
from wince.installing.codex_trust import TRUSTED
from wince.installing.installer import Line, Place
from wince.installing.probe import COMMAND, probe
from wince.service import dialog, launcher
from wince.storage import WinceError

TITLE = "Codex"
SETS_EFFORT = False
_HOOKS, _CONFIG, _PLUGIN = "hooks.json", "config.toml", "wince@"
_TIMEOUT_SECONDS = 10
_KINDS = ("command", "mcp_tool", "prompt", "agent")
_TRIAL = {"hook_event_name": "PreToolUse", "turn_id": "1", "tool_name": "Bash", "tool_input": {"command": COMMAND}}
_HOW_TO_TRUST = "Start `codex` and trust the hooks when it asks, or type /hooks there"


def is_present() -> bool:
    return bool(shutil.which("codex")) or codex_settings.folders(Path())["global"].is_dir()


def is_installed(place: Place) -> bool:
    return bool(_scopes_with_hooks(place)) or _has_plugin(place)


def _scopes_with_hooks(place: Place) -> dict[str, Path]:
    files = {scope: folder / _HOOKS for scope, folder in codex_settings.folders(place.project).items()}
    return {scope: path for scope, path in files.items() if claude_settings.may_hold_ours(path)}


def _has_plugin(place: Place) -> bool:
    return f'"{_PLUGIN}' in (read_text(codex_settings.folders(place.project)["global"] / _CONFIG) or "")


def _handlers(place: Place, with_dialog: bool) -> dict[str, list[dict[str, Any]]]:
    """Changing any of this turns the hook off until the user has trusted it again."""
    command = f"export {codex.HOST_VARIABLE}={codex.NAME}; {launcher.hook_command(place.home)}"
    handlers: dict[str, list[dict[str, Any]]] = {
        event: [{"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}] for event in EVENTS
    }
    handlers["PreToolUse"][0]["timeout"] = dialog.HOOK_TIMEOUT
    if with_dialog:
        attend = {
            "type": "mcp_tool",
            "server": mcp_entry.NAME,
            "tool": dialog.ATTEND,
            "input": {"session": "${session_id}"},
        }
        handlers["UserPromptSubmit"].append(attend | {"timeout": _TIMEOUT_SECONDS})
    return handlers


def _files(place: Place) -> tuple[Path, Path]:
    """Both are read, so that a broken one is reported before anything is written."""
    folder = codex_settings.folders(place.project)[place.scope]
    claude_settings.read(folder / _HOOKS)
    codex_settings.read_config(folder / _CONFIG)
    return folder / _HOOKS, folder / _CONFIG


def install(place: Place) -> Iterator[str]:
    if place.scope == "local":
        raise WinceError("Codex has no settings for you alone in a project. Leave out --local, or use --global")
    hooks, config = _files(place)
    added = codex_settings.add_server(config, place.home)
    is_ours = mcp_entry.is_ours(codex_settings.server_in(config))
    changed = codex_settings.set_hooks(hooks, _handlers(place, is_ours))
    yield f"Hooks {'added to' if changed else 'already in'} {hooks}"
    if is_ours:
        yield f"MCP server {'added to' if added else 'already in'} {config}"
    else:
        yield f"{config} has your own server named wince, which was left alone. Without Wince's, no dialog is shown."
    yield from (f"{line.text}." for line in _voiding(list(codex_settings.hooks_in(hooks))))
    folder = "this folder and " if place.scope == "project" else ""
    yield (
        "Codex skips a hook that you have not trusted, and `codex exec` does so without a word."
        f" Start `codex` and trust {folder}the hooks when it asks, or type /hooks there. `wince doctor` checks it."
    )


def uninstall(place: Place) -> Iterator[str]:
    if place.scope != "local":
        hooks, config = _files(place)
        removed = codex_settings.set_hooks(hooks, {})
        yield f"Hooks removed from {hooks}" if removed else f"No hooks of Wince's in {hooks}"
        if codex_settings.remove_server(config):
            yield f"MCP server removed from {config}"
    for scope, path in _scopes_with_hooks(place).items():
        yield f"Hooks remain in {path}: run `wince uninstall --codex{' --global' * (scope == 'global')}`."
    if _has_plugin(place):
        yield "The plugin remains in Codex: see `codex plugin remove`."


def diagnose(place: Place) -> Iterator[Line]:
    try:
        yield from _diagnose(place)
    except WinceError as error:
        yield Line("hooks", str(error), False)


def _diagnose(place: Place) -> Iterator[Line]:
    folders = codex_settings.folders(place.project)
    configs = {scope: codex_settings.read_config(folder / _CONFIG).unwrap() for scope, folder in folders.items()}
    files = {path: scope for scope, path in reversed(_scopes_with_hooks(place).items())}
    if not files and not _has_plugin(place):
        yield Line("hooks", "not installed for this project. Run `wince init --codex`", False)
        return
    for scope, config in configs.items():
        if any(mapping_in(config, "features").get(name) is False for name in ("hooks", "codex_hooks")):
            yield Line("hooks", f"{folders[scope] / _CONFIG} turns hooks off in [features]. Remove that line", False)
    listing = codex_trust.listing(place.project, _has_plugin(place))
    yield from (Line("codex", problem) for problem in (listing.problems if listing else ()))
    for path, scope in files.items():
        hooks = list(codex_settings.hooks_in(path))
        yield _entries(hooks, path, place, f"wince init --codex{' --global' * (scope == 'global')}")
        yield from _voiding(hooks)
        ours = [hook for hook in hooks if hook.is_ours]
        statuses = [
            listing.status(one) if listing else codex_trust.recorded_status(configs["global"], one) for one in ours
        ]
        is_read = listing is not None and any(status != codex_trust.UNREAD for status in statuses)
        if scope == "project" and not is_read and not codex_trust.trusts_project(configs["global"], place.project):
            remedy = "Start `codex` here, and trust the folder and then the hooks"
            yield Line("trust", f"{place.project} is not trusted, so Codex ignores its hooks. {remedy}", False)
        else:
            yield _trust(str(path), list(zip((hook.event for hook in ours), statuses, strict=True)))
    if _has_plugin(place):
        yield _plugin_trust(listing)
    yield probe(launcher.hook_command(place.home), place, _TRIAL, "wince init --codex")
    yield _server(place, configs)


def _entries(hooks: list[Hook], path: Path, place: Place, remedy: str) -> Line:
    found = [(hook.event, hook.handler) for hook in hooks if hook.is_ours and not hook.matcher]
    wanted = _handlers(place, with_dialog=False)
    if faulty := ", ".join(event for event, (handler,) in wanted.items() if (event, handler) not in found):
        return Line("hooks", f"{path} lacks this Wince's entry for {faulty}. Run `{remedy}`", False)
    return Line("hooks", str(path))


def _voiding(hooks: list[Hook]) -> Iterator[Line]:
    for hook in hooks:
        if (kind := hook.handler.get("type")) not in _KINDS:
            fault = f"has a {hook.event} hook of type {kind!r}, so Codex ignores the whole file. Remove that hook"
            yield Line("hooks", f"{hook.path} {fault}", False)


def _trust(where: str, statuses: list[tuple[str, str]]) -> Line:
    if skipped := ", ".join(dict.fromkeys(f"{event} ({status})" for event, status in statuses if status != TRUSTED)):
        return Line("trust", f"Codex skips these hooks of {where}: {skipped}. {_HOW_TO_TRUST}", False)
    return Line("trust", f"each hook of {where} is trusted")


def _plugin_trust(listing: codex_trust.Listing | None) -> Line:
    if listing is None:
        return Line("trust", "unknown for the plugin, since `codex` could not be asked. Put it on the PATH", False)
    if not (ours := [one for one in listing.hooks if text_in(one, "pluginId").startswith(_PLUGIN)]):
        return Line("trust", "the plugin is installed, but Codex loads no hook from it. See `codex plugin list`", False)
    return _trust("the plugin", [(text_in(one, "eventName"), codex_trust.status_of(one)) for one in ours])


def _server(place: Place, configs: Mapping[str, Mapping[str, Any]]) -> Line:
    for scope, folder in reversed(codex_settings.folders(place.project).items()):
        entry = mapping_in(mapping_in(configs[scope], "mcp_servers"), mcp_entry.NAME)
        if mcp_entry.leads_elsewhere(entry, place.home):
            return Line("mcp", f"the server in {folder / _CONFIG} leads elsewhere. Run `wince init --codex`", False)
        if entry and entry.get("enabled") is not False:
            return Line("mcp", f"registered in {folder / _CONFIG}")
    lacking = "no agent can open the scope lock" if place.settings.scope_lock else "no dialog is shown"
    return Line(
        "mcp", f"not registered or not enabled, so {lacking}. See `wince init --codex`", not place.settings.scope_lock
    )
