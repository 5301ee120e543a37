"""The few lines of shell that lead from a host's settings to the relay.

Settings may be shared with teammates, so they name only `~/.wince/hook`, and do nothing where that is missing.
That file, which is the user's own, knows where Wince is installed.
"""

import shlex
import sys
from pathlib import Path

from wince.hosts.claude_settings import MARKER
from wince.service import relay
from wince.storage import private_folder, write_atomically


def hook_command(home: Path) -> str:
    usual = '"$HOME/.wince"' if home == Path.home() / ".wince" else shlex.quote(str(home))
    return f'w=${{WINCE_HOME:-{usual}}}; if [ -r "$w/hook" ]; then . "$w/hook"; fi {MARKER}'


def script() -> str:
    # Python exits 2 on a missing script, which would block every call.
    return (
        f"python={shlex.quote(sys.executable)}\n"
        f"relay={shlex.quote(str(Path(relay.__file__).absolute()))}\n"
        'if [ -x "$python" ] && [ -r "$relay" ]; then exec "$python" -S -I "$relay" "$w"; fi\n'
    )


def install(home: Path) -> None:
    write_atomically(private_folder(home) / "hook", script(), 0o600)
