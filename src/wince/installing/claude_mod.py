"""The plugin's mod, copied to where Claude Code loads a plugin unasked.

A project's own folder would load it only once trusted, and not in that project's worktrees. So there is one copy for
the user. It acts only in sessions that have Wince's hooks, and goes with the last settings file that has them.
"""

import json
import os
import shutil
from pathlib import Path
from urllib.parse import unquote_to_bytes

from wince.effects.workspace import read_text
from wince.installing import claude_settings
from wince.storage import write_atomically

_SOURCE = Path(__file__).parents[1] / "packages/plugin/mod"
_NAME = "wince-mod"
"""Not the plugin's own, so that it can never stand in for the plugin, whose hooks it lacks."""
_SERVED = "settings-files.txt"


def folder() -> Path:
    return claude_settings.user_folder() / "skills" / _NAME


def _files() -> dict[str, str]:
    manifest = {"name": _NAME, "description": "Written by `wince init`: effort, steps, and trimming of failed output"}
    return {
        ".claude-plugin/plugin.json": json.dumps(manifest),
        "hooks/hooks.json": json.dumps({"modules": ["../mod/register.ts"]}),
        **{f"mod/{path.name}": path.read_text("utf-8") for path in _SOURCE.glob("*.ts")},
    }


def is_current() -> bool:
    return all(read_text(folder() / name) == text for name, text in _files().items())


def install(settings: Path) -> bool:
    """For the hooks in that file. Returns whether the mod changed."""
    changed = not is_current()
    if changed:  # running sessions reload a mod that is written
        for name, text in _files().items():
            write_atomically(folder() / name, text)
    served = dict.fromkeys([*_served(), settings])
    write_atomically(folder() / _SERVED, "".join(f"{path.as_uri()}\n" for path in served))
    return changed


def remove_if_unused() -> bool:
    if not (folder() / _SERVED).is_file() or _served():
        return False
    shutil.rmtree(folder())
    return True


def _served() -> list[Path]:
    lines = (read_text(folder() / _SERVED) or "").split()
    paths = [Path(os.fsdecode(unquote_to_bytes(line.removeprefix("file://")))) for line in lines]
    return [path for path in paths if claude_settings.may_hold_ours(path)]
