"""Which paths a `find` command selects."""

import os
from fnmatch import fnmatch
from pathlib import Path

from wince.effects import names
from wince.effects.command import UNKNOWN, Command
from wince.effects.loss import expand
from wince.effects.workspace import Workspace

ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_MAX_VISITED, _MAX_FOUND = 20_000, 200
_NEGATIONS = ("!", "-not")


def roots_of(command: Command) -> list[str]:
    roots = []
    for word in command.arguments:
        if word in ("-L", "-H", "-P"):
            continue
        if word.startswith("-") or word in ("(", "!"):
            break
        roots.append(word)
    return roots or ["."]


def found_by(command: Command, workspace: Workspace) -> list[str]:
    """Errs towards more: tests other than name, path, type and depth count as passed."""
    end = next((index for index, word in enumerate(command.words) if word in ACTIONS), len(command.words))
    tests = command.words[:end]
    wanted: list[str] = []
    spared: list[str] = []
    for index, word in enumerate(tests[:-1]):
        if word in ("-name", "-iname", "-path", "-ipath"):
            negated = tests[index - 1] in _NEGATIONS or tests[index + 2 : index + 3] == ("-prune",)
            (spared if negated else wanted).append(tests[index + 1])
    found = []
    for root in roots_of(command):
        if UNKNOWN in root or command.place:
            found += [f"{root}/{pattern}" for pattern in wanted] or [root]
            continue
        for folder in expand(root, command.cwd, workspace) or [Path(root)]:
            on_disk = folder.is_relative_to(workspace.project) and os.path.isdir(folder)
            matches = _search(folder, root, command.running(tests), wanted, spared) if on_disk else None
            # With nothing to show, the patterns are judged by their names.
            found += matches or [f"{folder}/{pattern.rsplit('/', 1)[-1]}" for pattern in wanted] or [str(folder)]
    return found


def _search(top: Path, root: str, command: Command, wanted: list[str], spared: list[str]) -> list[str] | None:
    if wanted and all(names.is_rebuilt(Path(pattern)) for pattern in wanted) and top == command.cwd:
        return None
    depth, kind = command.value("-maxdepth") or "", command.value("-type")
    combine = any if command.has("-o", "-or") else all
    found, visited = [], 0
    for folder, folders, files in os.walk(top):
        relative = os.path.relpath(folder, top)
        for name in (folders if kind != "f" else []) + (files if kind != "d" else []):
            as_printed = os.path.join(root, os.path.normpath(os.path.join(relative, name)))

            def fits(pattern: str, name: str = name, as_printed: str = as_printed) -> bool:
                return fnmatch((as_printed if "/" in pattern else name).lower(), pattern.lower())

            if (not wanted or combine(map(fits, wanted))) and not any(map(fits, spared)):
                found.append(os.path.join(folder, name))
        visited += len(folders) + len(files)
        if visited > _MAX_VISITED or len(found) > _MAX_FOUND:
            return [str(top)]
        deepest = depth.isdigit() and len(Path(relative).parts) + 1 >= int(depth)
        folders[:] = [] if deepest else [name for name in folders if name not in (".git", "node_modules")]
    return found
