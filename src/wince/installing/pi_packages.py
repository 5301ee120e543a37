"""Wince's entry among the packages in pi's settings."""

import contextlib
import os
import re
from pathlib import Path
from typing import Any

from wince.effects.workspace import read_text
from wince.installing import json_file
from wince.storage import WinceError

PACKAGE_NAME = "wince-pi"
_OUR_FOLDER = re.compile(r"(/\.wince|/wince/packages)/pi$")
"""Tells an entry whose folder has gone."""


def agent_folder() -> Path:
    return Path(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent").expanduser()


def files(project: Path) -> dict[str, Path]:
    return {"global": agent_folder() / "settings.json", "project": project / ".pi" / "settings.json"}


def starter() -> Path:
    return agent_folder() / "extensions" / "wince-projects.js"


def folder_of(entry: Any, settings: Path) -> Path:
    source = entry.get("source") if isinstance(entry, dict) else entry
    return Path(os.path.normpath(settings.parent / os.path.expanduser(str(source).replace("\0", ""))))


def ours(path: Path) -> list[Any]:
    """What `wince init --pi` or `pi install` has added."""
    return [entry for entry in _read(path).get("packages") or [] if _is_ours(folder_of(entry, path))]


def may_hold_ours(path: Path) -> bool:
    try:
        return bool(ours(path))
    except (WinceError, OSError):
        return "wince" in (read_text(path) or "")


def install(path: Path, source: str) -> bool:
    """Returns whether the file changed."""
    if ours(path) == [source]:
        return False
    _write(path, [*_others(path), source])
    return True


def uninstall(path: Path) -> bool:
    if not ours(path):
        return False
    _write(path, _others(path))
    return True


def _is_ours(folder: Path) -> bool:
    return bool(_OUR_FOLDER.search(str(folder))) or f'"{PACKAGE_NAME}"' in (read_text(folder / "package.json") or "")


def _others(path: Path) -> list[Any]:
    found = ours(path)
    return [entry for entry in _read(path).get("packages") or [] if entry not in found]


def _read(path: Path) -> dict[str, Any]:
    settings = json_file.read(path)
    if not isinstance(settings, dict) or not isinstance(settings.get("packages") or [], list):
        raise WinceError(f'{path} should be an object whose "packages" is a list. Mend it; it was left as it is')
    return settings


def _write(path: Path, packages: list[Any]) -> None:
    settings = _read(path) | {"packages": packages}
    if not packages:
        del settings["packages"]
    if not settings and not path.is_symlink():  # even an empty file makes pi ask whether to trust the project
        path.unlink()
        with contextlib.suppress(OSError):
            path.parent.rmdir()
        return
    json_file.write(path, settings)
