"""Wince in pi: its settings name a small loader in the data folder, which finds the package wherever Wince is."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import Any

from wince.effects.workspace import read_text
from wince.installing import pi_packages
from wince.installing.installer import Line, Place
from wince.installing.probe import COMMAND, probe
from wince.models import base
from wince.service import launcher
from wince.storage import write_atomically

TITLE = "pi"
SETS_EFFORT = True
_REMEDY = "wince init --pi"
_PACKAGE = resources.files("wince") / "packages" / "pi"
_MANIFEST = {"name": pi_packages.PACKAGE_NAME, "private": True, "type": "module", "pi": {"extensions": ["./index.ts"]}}
_STARTER = """// From `wince init --pi`. It starts Wince in the projects that have it, whether or not pi trusts them.
export default async function (pi) {{
  const loader = await import({}).catch(() => undefined);
  await loader?.loadInOwnProjects(pi);
}}
"""


def is_present() -> bool:
    return bool(shutil.which("pi")) or pi_packages.agent_folder().is_dir()


def is_installed(place: Place) -> bool:
    named = any(map(pi_packages.may_hold_ours, pi_packages.files(place.project).values()))
    return named or str(place.project) in _projects(place)["local"]


def install(place: Place) -> Iterator[str]:
    if place.scope == "local":
        yield f"Package turned on for you alone in {place.project}"
    else:
        path = pi_packages.files(place.project)[place.scope]
        changed = pi_packages.install(path, _source(place))
        yield f"Package {'added to' if changed else 'already in'} {path}"
    for path, text in _loader_files(place).items():
        write_atomically(path, text)
    if place.scope != "global":
        projects = _projects(place)
        _save(place, projects | {place.scope: sorted({*projects[place.scope], str(place.project)})})
        write_atomically(pi_packages.starter(), _starter(place))
        yield f"pi skips the settings of an untrusted project, so {pi_packages.starter()} starts Wince here."
    if place.mcp:
        yield "pi has Wince's tools without MCP. The setting `pi_mcp` adds the server all the same."


def uninstall(place: Place) -> Iterator[str]:
    files, removed = pi_packages.files(place.project), []
    if place.scope != "local" and pi_packages.uninstall(files[place.scope]):
        removed.append(f"Package removed from {files[place.scope]}")
    if place.scope != "global":
        projects, here = _projects(place), str(place.project)
        if here in projects["local"]:
            removed.append(f"Package turned off for you in {here}")
        for listed in {"local", place.scope}:
            projects[listed] = [one for one in projects[listed] if one != here and os.path.isdir(one)]
        if _folder(place).is_dir():
            _save(place, projects)
        if not any(projects.values()) and read_text(pi_packages.starter()) == _starter(place):
            pi_packages.starter().unlink()
    yield from removed or [f"No package of Wince's in {files.get(place.scope, place.project)}"]
    for scope, path in files.items():
        if pi_packages.may_hold_ours(path):
            yield f"The package remains in {path}: run `wince uninstall --pi{' --global' * (scope == 'global')}`."


def diagnose(place: Place) -> Iterator[Line]:
    files = pi_packages.files(place.project)
    entries = {scope: pi_packages.ours(path) for scope, path in files.items()}
    for scope, path in files.items():
        yield from (_entry_line(entry, path, place) for entry in entries[scope])
    if is_local := str(place.project) in _projects(place)["local"]:
        yield Line("package", f"on for you alone in {place.project}")
    if not entries["global"]:
        is_named = is_local or _source(place) in entries["project"]
        is_started = is_named and read_text(pi_packages.starter()) == _starter(place)
        skipped = f"pi skips Wince in silence in a subfolder, or if it does not trust this project. Run `{_REMEDY}`"
        yield Line("trust", f"not needed: {pi_packages.starter()} starts Wince" if is_started else skipped, is_started)
    call = {"wince": 1, "host": "pi", "type": "call", "tool": "bash", "input": {"command": COMMAND}}
    yield probe(launcher.hook_command(place.home), place, call, _REMEDY)
    if place.settings.effort and "local" in place.settings.model and not base.GENERAL.is_prepared(place.home):
        yield Line("effort", f"keywords set it, since the local model is not prepared. Run `{_REMEDY}`", False)
    if not shutil.which("pi"):
        yield Line("pi", "is not on PATH")


def _entry_line(entry: Any, path: Path, place: Place) -> Line:
    folder = pi_packages.folder_of(entry, path)
    filters = entry.get("extensions", [""]) if isinstance(entry, dict) else [""]
    if not filters or any(re.match(r"[!-]", str(one)) for one in filters):
        return Line("package", f"is switched off in {path}. Run `{_REMEDY}`", False)
    is_stale = folder == _folder(place) and any(read_text(one) != text for one, text in _loader_files(place).items())
    if is_stale or not (folder / "index.ts").is_file():
        return Line("package", f"{path} names {folder}, which does not lead to this Wince. Run `{_REMEDY}`", False)
    return Line("package", str(path))


def _folder(place: Place) -> Path:
    return place.home / "pi"


def _source(place: Place) -> str:
    """Settings may be shared with teammates. pi passes over a folder that is not there."""
    return "~/.wince/pi" if place.home == Path.home() / ".wince" else str(_folder(place))


def _loader_files(place: Place) -> dict[Path, str]:
    return {
        _folder(place) / "index.ts": (_PACKAGE / "loader.ts").read_text("utf-8"),
        _folder(place) / "package.json": json.dumps(_MANIFEST, indent=2) + "\n",
    }


def _starter(place: Place) -> str:
    return _STARTER.format(json.dumps(str(_folder(place) / "index.ts")))


def _projects(place: Place) -> dict[str, list[str]]:
    """For each scope but the global one, where Wince was installed."""
    try:
        stored = json.loads(read_text(_folder(place) / "projects.json") or "{}")
        return {scope: list(map(str, stored.get(scope, []))) for scope in ("project", "local")}
    except (ValueError, TypeError, AttributeError):
        return {"project": [], "local": []}


def _save(place: Place, projects: dict[str, list[str]]) -> None:
    write_atomically(_folder(place) / "projects.json", json.dumps({"source": _source(place), **projects}, indent=2))
