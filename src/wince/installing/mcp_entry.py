"""The entry that leads a host to Wince's MCP server, and the launcher behind it."""

import shlex
import sys
from pathlib import Path
from typing import Any

from wince.effects.workspace import read_text
from wince.storage import private_folder, write_atomically

NAME = "wince"
MARKER = "# wince mcp"


def entry_for(home: Path) -> dict[str, Any]:
    """Like the hook, it names only a launcher in the data folder. No `${…}`, which Claude Code would expand itself."""
    usual = '"$HOME/.wince"' if home == Path.home() / ".wince" else shlex.quote(str(home))
    script = f'w=$WINCE_HOME; [ -n "$w" ] || w={usual}; [ -r "$w/mcp" ] && . "$w/mcp"; exec wince "$@" {MARKER}'
    return {"type": "stdio", "command": "/bin/sh", "args": ["-c", script, NAME, "mcp"]}


def _launcher_script() -> str:
    return f'python={shlex.quote(sys.executable)}\nif [ -x "$python" ]; then exec "$python" -I -m wince "$@"; fi\n'


def install_launcher(home: Path) -> None:
    write_atomically(private_folder(home) / "mcp", _launcher_script(), 0o600)


def is_ours(entry: Any) -> bool:
    return isinstance(entry, dict) and MARKER in str(entry.get("args"))


def leads_elsewhere(entry: Any, home: Path) -> bool:
    return is_ours(entry) and read_text(home / "mcp") != _launcher_script()
