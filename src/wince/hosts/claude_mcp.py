"""Wince's entry among Claude Code's MCP servers, as a guest beside others."""

import json
import os
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wince import mistakes
from wince.storage import WinceError, decode, private_folder, write_atomically

NAME = "wince"
_MARKER = "# wince mcp"


def entry_for(home: Path) -> dict[str, Any]:
    """Like the hook, it names only a launcher in the data folder. No `${…}`, which Claude Code would expand itself."""
    usual = '"$HOME/.wince"' if home == Path.home() / ".wince" else shlex.quote(str(home))
    script = f'w=$WINCE_HOME; [ -n "$w" ] || w={usual}; [ -r "$w/mcp" ] && . "$w/mcp"; exec wince "$@" {_MARKER}'
    return {"type": "stdio", "command": "/bin/sh", "args": ["-c", script, NAME, "mcp"]}


def launcher_script() -> str:
    return f'python={shlex.quote(sys.executable)}\nif [ -x "$python" ]; then exec "$python" -I -m wince "$@"; fi\n'


def install_launcher(home: Path) -> None:
    write_atomically(private_folder(home) / "mcp", launcher_script(), 0o600)


def is_ours(entry: Any) -> bool:
    return isinstance(entry, dict) and _MARKER in str(entry.get("args"))


@dataclass(frozen=True)
class Registry:
    """One list of servers: a file, and the keys that lead to the list."""

    path: Path
    keys: tuple[str, ...] = ("mcpServers",)

    def entry(self) -> Any:
        return self._read()[1].get(NAME)

    def install(self, entry: dict[str, Any]) -> bool:
        """Returns whether the file changed. The user's own entry is left alone, as is what they added to ours."""
        settings, servers = self._read()
        found = servers.get(NAME) or {}
        if found and (not is_ours(found) or found == found | entry):
            return False
        servers[NAME] = found | entry
        self._write(settings)
        return True

    def uninstall(self) -> bool:
        settings, servers = self._read()
        if not is_ours(servers.get(NAME)):
            return False
        del servers[NAME]
        if settings == {"mcpServers": {}} and not self.path.is_symlink():
            self.path.unlink()
        else:
            self._write(settings)
        return True

    def may_hold_ours(self) -> bool:
        """Even if the file is broken."""
        return self.path.is_file() and _MARKER in decode(self.path.read_bytes())

    def _read(self) -> tuple[dict[str, Any], dict[str, Any]]:
        text = decode(self.path.read_bytes()) if self.path.exists() else ""
        try:
            settings = servers = json.loads(text) if text.strip() else {}
        except ValueError as error:
            raise WinceError(
                f"{self.path} is not valid JSON ({mistakes.in_json(error)}). Mend it; it was left as it is"
            ) from None
        for key in self.keys:
            if isinstance(servers, dict):
                servers[key] = servers.get(key) or {}
                servers = servers[key]
        if not isinstance(servers, dict):
            raise WinceError(f'{self.path} should hold an object named "mcpServers". Mend it; it was left as it is')
        return settings, servers

    def _write(self, settings: dict[str, Any]) -> None:
        indent = re.search(r'^([ \t]+)"', decode(self.path.read_bytes()), re.MULTILINE) if self.path.exists() else None
        text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        # Claude Code's own file can hold half a surrogate pair, and will come to hold the user's account.
        write_atomically(self.path, text.encode("utf-8", "backslashreplace"), 0o644 if self.is_shared else 0o600)

    @property
    def is_shared(self) -> bool:
        return self.path.name == ".mcp.json"


def registries(project: Path) -> dict[str, Registry]:
    own = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
    return {
        "global": Registry(own),
        "project": Registry(project / ".mcp.json"),
        "local": Registry(own, ("projects", str(project), "mcpServers")),
    }
