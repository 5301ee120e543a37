"""Wince's entries in Codex's `hooks.json` and `config.toml`, as a guest beside others.

Codex trusts a hook by its definition and its position. So ours are appended and then left as they are, and nobody
else's is ever moved.
"""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from wince.installing import claude_settings, json_file, mcp_entry
from wince.service.dialog import ATTEND
from wince.service.launcher import MARKER
from wince.storage import WinceError, decode, write_atomically

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart", "Stop")
_SERVERS = "mcp_servers"
_FORWARDED = ["WINCE_HOME", "WINCE_MODELS", "WINCE_MODEL", "WINCE_LEVEL", "WINCE_SCOPE_LOCK"]
"""Codex gives a server only the variables that its entry names."""
Groups = Mapping[str, list[dict[str, Any]]]


class Hook(NamedTuple):
    path: Path
    event: str
    group: int
    position: int
    matcher: Any
    handler: dict[str, Any]

    @property
    def is_ours(self) -> bool:
        return _is_ours(self.handler)


def folders(project: Path) -> dict[str, Path]:
    user = Path(os.path.realpath(os.environ.get("CODEX_HOME") or Path.home() / ".codex"))
    return {"global": user, "project": project / ".codex"}


def _is_ours(handler: Any) -> bool:
    return isinstance(handler, dict) and (
        str(handler.get("command", "")).endswith(MARKER) or handler.get("tool") == ATTEND
    )


def hooks_in(path: Path) -> Iterator[Hook]:
    for event, groups in (claude_settings.read(path).get("hooks") or {}).items():
        for number, group in enumerate(groups):
            for position, handler in enumerate(claude_settings.handlers_of(group)):
                if isinstance(handler, dict):
                    yield Hook(path, event, number, position, group.get("matcher"), handler)


def set_hooks(path: Path, wanted: Groups) -> bool:
    """Makes these our only handlers, each in a group of its own. Returns whether the file changed."""
    settings = claude_settings.read(path)
    before = settings.get("hooks") or {}
    after = {event: _with(before.get(event, []), wanted.get(event, [])) for event in {**before, **wanted}}
    after = {event: groups for event, groups in after.items() if groups or before.get(event) == []}
    if after == before:
        return False
    settings = {name: value for name, value in (settings | {"hooks": after}).items() if name != "hooks" or after}
    if settings or path.is_symlink():
        json_file.write(path, settings)
    else:
        path.unlink()
    return True


def _with(groups: list[Any], handlers: list[dict[str, Any]]) -> list[Any]:
    """An emptied group stays while another's follows it, and is the first to be used again."""
    waiting, result, vacant = list(handlers), [], {"hooks": list[Any]()}
    for group in groups:
        found = claude_settings.handlers_of(group)
        others = [handler for handler in found if not _is_ours(handler)]
        if group == vacant or (found and not others):
            result.append({"hooks": [waiting.pop(0)]} if waiting else vacant)
        else:
            result.append(group if others == found else group | {"hooks": others})
    while result and result[-1] is vacant and any(map(_is_ours, _all_handlers(groups))):
        result.pop()
    return result + [{"hooks": [handler]} for handler in waiting]


def _all_handlers(groups: list[Any]) -> list[Any]:
    return [handler for group in groups for handler in claude_settings.handlers_of(group)]


def read_config(path: Path) -> tomlkit.TOMLDocument:
    try:
        config = tomlkit.parse(decode(path.read_bytes()) if path.exists() else "")
    except (TOMLKitError, RecursionError) as error:
        raise WinceError(f"{path} is not valid TOML ({error}). Mend it and try again; it was left as it is") from None
    if not isinstance(config.get(_SERVERS, {}), dict):
        raise WinceError(f"`{_SERVERS}` in {path} should be a table. Mend it; it was left as it is")
    return config


def server_in(path: Path) -> Any:
    return read_config(path).unwrap().get(_SERVERS, {}).get(mcp_entry.NAME)


def add_server(path: Path, home: Path) -> bool:
    """Returns whether the file changed. The user's own entry is left alone, as is what they added to ours."""
    found, usual = server_in(path), mcp_entry.entry_for(home)
    entry = {"command": usual["command"], "args": [*usual["args"], "--dialog"]}
    if found is not None and (not mcp_entry.is_ours(found) or found == found | entry):
        return False
    config: Any = read_config(path)
    added = {mcp_entry.NAME: entry | {"env_vars": _FORWARDED}}
    if found:
        config[_SERVERS][mcp_entry.NAME].update(entry)
    elif isinstance(config.get(_SERVERS), InlineTable):
        config[_SERVERS].update(added)
    else:  # at the very end: beside dotted keys, tomlkit's table would swallow the keys that follow
        text = f"{tomlkit.dumps(config).rstrip()}\n\n{tomlkit.dumps({_SERVERS: added})}"
        config = tomlkit.parse(text.lstrip("\n"))
    _write_config(path, config)
    return True


def remove_server(path: Path) -> bool:
    if not mcp_entry.is_ours(server_in(path)):
        return False
    config: Any = read_config(path)
    del config[_SERVERS][mcp_entry.NAME]
    if tomlkit.dumps(config).strip() or path.is_symlink():
        _write_config(path, config)
    else:
        path.unlink()
    return True


def _write_config(path: Path, config: tomlkit.TOMLDocument) -> None:
    text = tomlkit.dumps(config).rstrip("\n") + "\n"
    uses_returns = path.exists() and b"\r\n" in path.read_bytes()
    is_users = path.parent == folders(path)["global"]  # which may come to hold keys
    write_atomically(path, text.replace("\n", "\r\n") if uses_returns else text, 0o600 if is_users else 0o644)
