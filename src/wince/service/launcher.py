"""The few lines of shell that lead from a host's settings to the relay.

Settings may be shared with teammates, so they name only `~/.wince/hook`, and do nothing where that is missing.
That file, which is the user's own, knows where Wince is installed.
"""

import json
import os
import shlex
import sys
from pathlib import Path

from wince.effects.workspace import read_bytes
from wince.service import relay
from wince.storage import private_folder, write_atomically

MARKER = "# wince hook"
"""Ends each of our commands, which is how they are told from other people's."""
_GONE = "Wince has been moved or removed, so no call is judged. Run `wince init`, or delete `hook` in ~/.wince."


def hook_command(home: Path) -> str:
    usual = '"$HOME/.wince"' if home == Path.home() / ".wince" else shlex.quote(str(home))
    return f'w=${{WINCE_HOME:-{usual}}}; if [ -r "$w/hook" ]; then . "$w/hook"; fi {MARKER}'


def _relay_line() -> str:
    return f"relay={shlex.quote(str(Path(relay.__file__).absolute()))}\n"


def leads_here(home: Path) -> bool:
    return os.fsencode(_relay_line()) in (read_bytes(home / "hook") or b"")


def script() -> str:
    # Python exits 2 on a missing script, which would block every call.
    return (
        f"python={shlex.quote(sys.executable)}\n"
        f"{_relay_line()}"
        'if [ -x "$python" ] && [ -r "$relay" ]; then exec "$python" -S -I "$relay" "$w"; fi\n'
        # The plugin sets that variable: it looks for Wince on the PATH, and has a message of its own.
        f"""if [ -z "$wince_plugin" ] && grep '"hook_event_name": *"SessionStart"' >/dev/null; then\n"""
        f"  echo {shlex.quote(json.dumps({'systemMessage': _GONE}))}\nfi\n"
    )


def install(home: Path) -> None:
    write_atomically(private_folder(home) / "hook", os.fsencode(script()), 0o600)
