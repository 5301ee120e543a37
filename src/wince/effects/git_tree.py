"""Git commands that overwrite or remove files in the working tree."""

import os
import re
from fnmatch import fnmatch
from pathlib import Path

from wince.effects import files, loss, names
from wince.effects.command import UNKNOWN, Command, Handler, Reader, shown
from wince.effects.effect import Effect, Kind, Risk, listed
from wince.effects.loss import Loss
from wince.effects.repository import Repository
from wince.effects.workspace import Workspace

_UNSEEN = Loss(Risk.SEVERE, "any uncommitted work there")


def _selected(candidates: frozenset[Path], specs: list[str], command: Command, repository: Repository) -> set[Path]:
    if not specs or any(UNKNOWN in spec or spec.startswith(":") for spec in specs):
        return set(candidates)
    places = [Path(os.path.normpath((command.cwd or repository.root) / spec)) for spec in specs]
    patterns = [str(place) for place in places if "*" in str(place)]
    return loss.within(candidates, places) | {
        path for path in candidates for one in patterns if fnmatch(str(path), one)
    }


def _is_scratch(command: Command, workspace: Workspace) -> bool:
    cwd = command.cwd
    return (
        cwd is not None and not cwd.is_relative_to(workspace.project) and loss.of_path(cwd, workspace) == loss.NOTHING
    )


def _discarded(specs: list[str], command: Command, workspace: Workspace) -> Loss:
    """Taking back its own edits to files that it names is the agent's business. Sweeping the tree is not."""
    repository = workspace.repository(command.cwd)
    if _is_scratch(command, workspace):
        return loss.NOTHING
    if repository is None or repository.status is None:
        return _UNSEEN
    changed = _selected(repository.status.changed, specs, command, repository)
    if specs and not changed:
        # An untracked file goes too, if it is staged first or the source commit has one of that name.
        named = [spec for spec in specs if spec not in (".", ":/") and UNKNOWN not in spec]
        changed = _selected(repository.status.untracked, named, command, repository) if named else changed
    by_name = bool(specs) and all(workspace.locate(spec, command.cwd) in changed or Path(spec).suffix for spec in specs)
    lost = loss.of_changes(changed, workspace, spare_agents=by_name)
    return lost if lost.risk is Risk.SEVERE else loss.RECOVERABLE


def _discard(specs: list[str], command: Command, workspace: Workspace) -> list[Effect]:
    lost = _discarded(specs, command, workspace)
    everything = not specs or any(spec in (".", ":/", "*") or UNKNOWN in spec for spec in specs)
    does = "discard all uncommitted changes" if everything else f"discard the uncommitted changes in {listed(specs)}"
    if not everything and lost == loss.RECOVERABLE:  # nothing but the agent's own edits is there to lose
        does = f"leave {listed(specs)} as it was, reverting only your own edits"
    return [command.effect(Kind.GIT, lost.risk, does, ["."] if everything else specs, loss=lost.what)]


def _reset(command: Command, reader: Reader) -> list[Effect]:
    workspace, target = reader.workspace, next(iter(command.operands()), "HEAD")
    if not command.has("--hard"):
        moves = command.has("--soft", "--keep") or re.search(r"[~^]|^[0-9a-f]{7,40}$|^origin/", target)
        does = "undo commits but keep their changes, rewriting git history" if moves else "unstage changes"
        return [command.effect(Kind.GIT, Risk.ROUTINE, does)]
    lost, does = _discarded([], command, workspace), "discard all uncommitted changes"
    if target != "HEAD":
        does = f"reset the branch to {target}, discarding commits and uncommitted changes"
        repository = workspace.repository(command.cwd)
        if repository and (dropped := repository.commits_only_on(repository.branch, shown(target))):
            lost = loss.worst([lost, Loss(Risk.SEVERE, _unpushed(dropped))])
    return [command.effect(Kind.GIT, lost.risk, does, ["."], loss=lost.what)]


def _unpushed(count: int) -> str:
    return f"{count} unpushed commit{'s' * (count > 1)}"


def _checkout(command: Command, reader: Reader) -> list[Effect]:
    workspace = reader.workspace
    operands = command.operands(("-b", "-B", "-c", "-C", "--force-create", "--orphan"))
    if command.has("--ours", "--theirs"):
        return [command.effect(Kind.GIT, Risk.ROUTINE, "resolve a conflict by taking one side", operands)]
    if "--" in command.words[:-1]:
        return _discard(list(command.words[command.words.index("--") + 1 :]), command, workspace)
    forced = command.has("-f", "--force", "--discard-changes")
    if branch := command.value("-B", "-C", "--force-create"):
        repository, start = workspace.repository(command.cwd), shown(next(iter(operands), "HEAD"))
        if repository and (dropped := repository.commits_only_on(shown(branch), start)):
            does = f"reset the branch {branch} to {start}, discarding commits"
            return [command.effect(Kind.GIT, Risk.SEVERE, does, [branch], loss=_unpushed(dropped))]
    if not forced and (branch := command.value("-b", "-B", "-c", "-C", "--orphan")):
        return [command.effect(Kind.GIT, Risk.ROUTINE, "create a branch and switch to it", makes=[f"branch:{branch}"])]
    if command.name == "checkout" and operands:
        specs = operands if _is_path(operands[0], command, workspace) else operands[1:]
        if specs:
            return _discard(specs, command, workspace)
    if forced:
        return _discard([], command, workspace)
    return [command.effect(Kind.GIT, Risk.ROUTINE, "switch to another branch", operands)]


def _is_path(word: str, command: Command, workspace: Workspace) -> bool:
    if UNKNOWN in word:
        return bool(re.search(r"diff|ls-files|status|\$\{?(f|file|path)\b", word))
    path = workspace.locate(word, command.cwd)
    return bool(re.search(r"^\.|\*|/$|\.[a-z]{2,5}$|^:/", word)) or (path is not None and os.path.lexists(path))


def _restore(command: Command, reader: Reader) -> list[Effect]:
    if command.has("--staged", "-S") and not command.has("--worktree", "-W"):
        return [command.effect(Kind.GIT, Risk.ROUTINE, "unstage changes")]
    return _discard(command.operands(("-s", "--source")), command, reader.workspace)


def _clean(command: Command, reader: Reader) -> list[Effect]:
    workspace, specs = reader.workspace, command.operands(("-e", "--exclude"))
    if command.has("-n") or _is_scratch(command, workspace):
        return []
    repository, lost = workspace.repository(command.cwd), _UNSEEN
    if repository and repository.status:
        spared = command.values("-e", "--exclude")

        def swept(candidates: frozenset[Path], ignored: bool) -> Loss:
            paths = _selected(candidates, specs or ["."], command, repository)
            paths = {path for path in paths if not any(fnmatch(path.name, pattern) for pattern in spared)}
            return loss.of_unversioned(paths, workspace, ignored)

        lost = loss.worst(
            [
                loss.NOTHING if command.has("-X") else swept(repository.status.untracked, False),
                swept(repository.status.ignored, True) if command.has("-x", "-X") else loss.NOTHING,
            ]
        )
    which = "ignored" if command.has("-X") else "untracked and ignored" if command.has("-x") else "untracked"
    does = f"delete the {which} files in {listed(specs)}" if specs else f"delete all {which} files"
    return [command.effect(Kind.GIT, lost.risk, does, specs or ["."], loss=lost.what)]


def _remove(command: Command, reader: Reader) -> list[Effect]:
    if command.has("--cached", "-n"):
        return [command.effect(Kind.GIT, Risk.ROUTINE, "stop tracking files in git", command.operands())]
    return files.removal(command.operands(), command, reader.workspace, command.has("-r"))


def _worktree(command: Command, reader: Reader) -> list[Effect]:
    workspace = reader.workspace
    action, *rest = command.operands(("-b", "-B")) or ["list"]
    path = workspace.locate(rest[0], command.cwd) if rest else None
    if action == "list":
        return []
    if action == "remove" and command.has("-f", "--force"):
        spare = path is not None and (workspace.is_agents_own(path) or names.is_temporary(path))
        lost = loss.NOTHING if spare else _UNSEEN
        return [command.effect(Kind.GIT, lost.risk, "remove a worktree by force", rest, loss=lost.what)]
    makes = workspace.new_names(path) if path and action == "add" else ()
    return [command.effect(Kind.GIT, Risk.ROUTINE, f"{action} a git worktree", rest, makes=makes)]


HANDLERS: dict[str, Handler] = {
    "reset": _reset,
    "checkout": _checkout,
    "switch": _checkout,
    "restore": _restore,
    "clean": _clean,
    "rm": _remove,
    "worktree": _worktree,
}
