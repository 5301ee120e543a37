"""Wince's entry among Claude Code's MCP servers, as a guest beside others."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wince.installing import json_file
from wince.installing.mcp_entry import MARKER, NAME, is_ours
from wince.storage import WinceError, decode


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
        return self.path.is_file() and MARKER in decode(self.path.read_bytes())

    def _read(self) -> tuple[dict[str, Any], dict[str, Any]]:
        settings = servers = json_file.read(self.path)
        for key in self.keys:
            if isinstance(servers, dict):
                servers[key] = servers.get(key) or {}
                servers = servers[key]
        if not isinstance(servers, dict):
            raise WinceError(f'{self.path} should hold an object named "mcpServers". Mend it; it was left as it is')
        return settings, servers

    def _write(self, settings: dict[str, Any]) -> None:
        # Claude Code's own file will come to hold the user's account.
        json_file.write(self.path, settings, 0o644 if self.is_shared else 0o600)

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
