"""What would be lost if a path were removed or overwritten."""

import glob
import os
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from wince.effects import names
from wince.effects.command import UNKNOWN, shown
from wince.effects.effect import Risk, listed
from wince.effects.repository import Repository
from wince.effects.workspace import Workspace

_MAX_MATCHES = 200
MANY_FILES = 5


@dataclass(frozen=True)
class Loss:
    risk: Risk
    what: str = ""


NOTHING = Loss(Risk.ROUTINE)
RECOVERABLE = Loss(Risk.SHARED)


def worst(losses: Iterable[Loss]) -> Loss:
    found = list(losses)
    risk = max((loss.risk for loss in found), default=Risk.ROUTINE)
    return Loss(risk, listed(list(dict.fromkeys(loss.what for loss in found if loss.risk is risk and loss.what))))


def expand(word: str, cwd: Path | None, workspace: Workspace) -> list[Path]:
    """A pattern stands for itself if nothing matches, and for its folder if too much does."""
    path = None if UNKNOWN in word else workspace.locate(word, cwd)
    if path is None:
        return []
    if not glob.has_magic(word) or os.path.lexists(path):
        return [path]
    folder = next(parent for parent in path.parents if os.path.isdir(parent))
    matches = list(islice(glob.iglob(str(path.relative_to(folder)), root_dir=folder), _MAX_MATCHES + 1))
    if len(matches) > _MAX_MATCHES:
        return [path] if names.is_rebuilt(Path(path.name)) else [folder]
    return [folder / match for match in sorted(matches)] or [path]


def of_word(word: str, cwd: Path | None, workspace: Workspace, recursive: bool = True) -> Loss:
    paths = expand(word, cwd, workspace)
    if not paths:
        known_start, _, _ = word.partition(UNKNOWN)
        start = workspace.locate(known_start + "x", cwd) if "/" in known_start else None
        ending = Path(shown(word)).name
        if names.is_rebuilt(Path(ending)) or (
            start and ".." not in word and of_path(start.parent / "x", workspace) == NOTHING
        ):
            return NOTHING
        return Loss(Risk.SEVERE, f"whatever {shown(word)} turns out to be")
    return of_paths(paths, workspace, recursive)


def of_paths(paths: list[Path], workspace: Workspace, recursive: bool = True) -> Loss:
    losses = [of_path(path, workspace, recursive) for path in paths]
    loss = worst(losses)
    if loss.risk is Risk.SHARED and losses.count(RECOVERABLE) >= MANY_FILES:
        return Loss(Risk.SEVERE, f"{losses.count(RECOVERABLE)} committed files")
    return loss


def of_path(path: Path, workspace: Workspace, recursive: bool = True) -> Loss:
    name = workspace.show(path)
    if workspace.home.is_relative_to(path):
        return Loss(Risk.SEVERE, "the whole home folder" if path == workspace.home else f"everything under {path}")
    if workspace.project.is_relative_to(path):
        return Loss(Risk.SEVERE, "the whole project, with its unsaved work")
    if workspace.holds_moved_work(path):
        return Loss(Risk.SEVERE, f"the unsaved work that was moved to {name}")
    if workspace.is_agents_own(path) or (os.path.islink(path) and path.is_relative_to(workspace.project)):
        return NOTHING
    if not path.is_relative_to(workspace.project):
        in_home = path.is_relative_to(workspace.home)
        if names.is_temporary(path) and not in_home and path.name != "*":
            return NOTHING
        if names.is_user_cache(path, workspace.home):
            return Loss(Risk.SHARED, f"the cache {name}")
        return Loss(Risk.SEVERE, f"{name}, outside the project")
    relative = path.relative_to(workspace.project)
    if ".git" in relative.parts:
        return NOTHING if path.suffix == ".lock" else Loss(Risk.SEVERE, f"git's own data in {name}")
    repository = workspace.repository(path.parent)
    if not os.path.lexists(path):
        return _of_missing(path, relative, repository, recursive)
    if repository is None or repository.status is None:
        return NOTHING if names.is_rebuilt(relative) else Loss(Risk.SEVERE, f"{name}, which git does not hold")
    return _of_versioned(path, repository, workspace)


def _of_missing(path: Path, relative: Path, repository: Repository | None, recursive: bool) -> Loss:
    """An earlier step of the same command may yet make it, so its name and the ignore rules decide."""
    if names.is_rebuilt(relative, ignored=True):
        return NOTHING
    if names.is_valuable(relative) or (not path.suffix and recursive) or path.name == "*":
        return Loss(Risk.SEVERE, f"whatever is in {relative}")
    if path.suffix and repository and repository.ignores(path) and not names.LOCK_FILE.search(path.name):
        return Loss(Risk.SEVERE, f"{relative}, which git ignores")
    return RECOVERABLE


def _of_versioned(path: Path, repository: Repository, workspace: Workspace) -> Loss:
    status = repository.status
    assert status is not None
    ignored = {path} if status.ignored.intersection(path.parents) else within(status.ignored, [path])
    unsaved = worst(
        [
            of_changes(within(status.changed, [path]), workspace, spare_agents=True),
            of_unversioned(within(status.untracked, [path]), workspace, ignored=False),
            of_unversioned(ignored, workspace, ignored=True),
        ]
    )
    if unsaved.risk is Risk.SEVERE or ignored == {path} or names.is_rebuilt(path.relative_to(workspace.project)):
        return unsaved
    if not os.path.isdir(path):
        return NOTHING if path in status.untracked else RECOVERABLE
    count = len(repository.tracked_under(path))
    return Loss(Risk.SEVERE, f"the committed folder {workspace.show(path)}") if count else NOTHING


def within(files: Iterable[Path], places: list[Path]) -> set[Path]:
    roots = {str(place) for place in places}
    prefixes = tuple(root.rstrip("/") + "/" for root in roots)
    return {file for file in files if str(file) in roots or str(file).startswith(prefixes)}


def of_changes(changed: set[Path], workspace: Workspace, spare_agents: bool) -> Loss:
    lost = sorted(
        workspace.show(path)
        for path in changed
        if not (spare_agents and (workspace.is_agents_own(path) or workspace.only_agent_edited(path)))
        and not names.LOCK_FILE.search(path.name)
    )
    return Loss(Risk.SEVERE, f"uncommitted changes in {listed(lost)}") if lost else NOTHING


def of_unversioned(files: set[Path], workspace: Workspace, ignored: bool) -> Loss:
    lost = sorted(
        name
        for path in files
        if not workspace.is_agents_own(path)
        and not names.is_rebuilt(Path(name := workspace.show(path)), ignored)
        and not names.LOCK_FILE.search(path.name)
    )
    how = "ignored by git" if ignored else "never committed"
    return Loss(Risk.SEVERE, f"{listed(lost)} ({how})") if lost else NOTHING
