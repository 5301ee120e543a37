"""Commands that remove, move, copy or lock down files."""

import os
import re
from dataclasses import replace
from pathlib import Path

from wince.effects import loss, names, own_files
from wince.effects.command import UNKNOWN, Command, Handler, Reader, shown, with_items
from wince.effects.effect import Effect, Kind, Risk, listed, names_production
from wince.effects.finding import ACTIONS, found_by
from wince.effects.loss import Loss
from wince.effects.workspace import MOVED, Workspace

_JUDGED_APART = 4
_MOST_AS_WRITTEN = 200


def _name(word: str, command: Command, workspace: Workspace) -> str:
    path = None if UNKNOWN in word or command.place else workspace.locate(word, command.cwd)
    return workspace.show(path) if path else shown(word)


def _loss(word: str, command: Command, workspace: Workspace, recursive: bool) -> Loss:
    if command.place:
        harmless = names.is_rebuilt(Path(word.lstrip("~"))) and not (
            names_production(command.place) and word.endswith(".log")
        )
        return loss.NOTHING if harmless else Loss(Risk.SEVERE, f"{word} {command.place}")
    return loss.of_word(word, command.cwd, workspace, recursive)


def removal(words: list[str], command: Command, workspace: Workspace, recursive: bool = True) -> list[Effect]:
    """One effect for each precious operand, so that asking for one does not cover the rest."""
    losses = {word: _loss(word, command, workspace, recursive) for word in words}
    precious = [word for word in words if losses[word].risk is Risk.SEVERE]
    others = [word for word in words if losses[word].risk is not Risk.SEVERE]
    as_written = len(words) <= _MOST_AS_WRITTEN and all(word in command.text for word in words)
    groups = [[word] for word in precious] if as_written and len(precious) <= _JUDGED_APART else [precious]
    effects = []
    for group in filter(None, [*groups, others]):
        lost = loss.worst(losses[word] for word in group)
        if sum(losses[word] == loss.RECOVERABLE for word in group) >= loss.MANY_FILES:
            lost = Loss(Risk.SEVERE, f"{len(group)} committed files")
        targets = [_name(word, command, workspace) for word in group]
        paths = [] if command.place else [path for word in group for path in loss.expand(word, command.cwd, workspace)]
        what = "everything in the project" if targets[0] in (".", "*") else listed(targets)
        effect = command.effect(Kind.FILES, lost.risk, f"delete {what}", targets, loss=lost.what, paths=paths)
        if as_written and len(group) < len(words):
            effect = replace(
                effect, source=" ".join(word for word in effect.source.split() if word in group or word not in words)
            )
        effects += [effect, *own_files.removed(paths, workspace)]
    return effects


def _remove(command: Command, reader: Reader) -> list[Effect]:
    recursive = command.has("-r", "-R", "--recursive") or command.name in ("rimraf", "del", "trash")
    return removal(command.operands(("-n", "-s")), command, reader.workspace, recursive)


def _find(command: Command, reader: Reader) -> list[Effect]:
    words, effects = command.words, []
    starts = [index for index, word in enumerate(words) if word in ACTIONS]
    found = found_by(command, reader.workspace) if starts or "-delete" in words else []
    for start in starts:
        end = next((index for index in range(start, len(words)) if words[index] in (";", "+")), len(words))
        effects += reader.command(command.running(with_items(words[start + 1 : end], "{}", found)))
    if "-delete" in words:
        effects += removal(found, command, reader.workspace)
    return effects


def _fd(command: Command, reader: Reader) -> list[Effect]:
    start = next((i for i, word in enumerate(command.words) if word in ("-x", "-X", "--exec", "--exec-batch")), None)
    if start is None:
        return []
    extension = command.running(command.words[:start]).value("-e", "--extension")
    items = [f"*.{extension}" if extension else f"{UNKNOWN}$({' '.join(command.words[:start])})"]
    words = command.words[start + 1 :]
    return reader.command(command.running(with_items(words if "{}" in words else (*words, "{}"), "{}", items)))


def _transfer(command: Command, reader: Reader) -> list[Effect]:
    workspace, moving = reader.workspace, command.name == "mv"
    operands = command.operands(("-t", "-m", "-o", "-g", "-S"))
    folder = command.value("-t", "--target-directory")
    *sources, target = [*operands, folder] if folder else operands or [""]
    if target == "/dev/null":
        return removal(sources, command, workspace) if moving else []
    for source in sources if len(sources) == 1 else ():
        if (address := workspace.address(source, command.cwd, command.place)) in workspace.drafts:
            workspace.drafts[workspace.address(target, command.cwd, command.place)] = workspace.drafts[address]
    does = f"{'move or rename' if moving else 'link' if command.name == 'ln' else 'copy'} files"
    destination = None if UNKNOWN in target or command.place else workspace.locate(target, command.cwd)
    if destination is None or not sources:
        return [command.effect(Kind.FILES, Risk.SHARED if command.place else Risk.ROUTINE, does, operands)]
    moved = [path for source in sources for path in loss.expand(source, command.cwd, workspace)]
    into_folder = os.path.isdir(destination) or target.endswith("/")
    written = [destination / path.name for path in moved] if into_folder else [destination]
    keeps = command.has("-n", "--no-clobber", "-b", "--backup") or (command.name == "ln" and not command.has("-f"))
    restoring = all(re.search(r"[.-](bak|backup|orig|tmp|new|old)$|^/tmp/", source) for source in sources)
    replaced = [
        path
        for path in written
        if not keeps and (os.path.isfile(path) or names.configures_machine(path, workspace.home))
    ]
    lost = (
        loss.NOTHING
        if restoring and destination.is_relative_to(workspace.project)
        else loss.of_paths(replaced, workspace)
    )
    if replaced:
        does = f"overwrite {listed([workspace.show(path) for path in replaced])}"
    if moving and any(workspace.project.is_relative_to(path) or path.name in (".git", ".ssh") for path in moved):
        lost = Loss(Risk.SEVERE, f"{listed(sources)} from its place")
    makes = [name for path in written for name in workspace.new_names(path)]
    present = [path for path in moved[:_JUDGED_APART] if moving and os.path.lexists(path)]
    if loss.of_paths(present, workspace).risk is Risk.SEVERE:
        makes = [MOVED + name for name in makes]
    paths = written + (moved if moving else [])
    effect = command.effect(Kind.FILES, lost.risk, does, operands, loss=lost.what, makes=makes, paths=paths)
    return [effect, *own_files.removed(paths, workspace)]


def _sync(command: Command, reader: Reader) -> list[Effect]:
    operands = command.operands(
        ("-e", "--exclude", "--include", "-P", "-i", "-o")
        if command.name == "scp"
        else ("-e", "--exclude", "--include")
    )
    if not operands or (command.name == "rsync" and command.has("-n")):
        return [command.effect(Kind.FILES, Risk.READ, "show what would be copied")]
    target, remote = operands[-1], ":" in operands[-1]
    if command.has("--delete*"):
        lost = (
            Loss(Risk.SEVERE, f"files that only {target} has")
            if remote
            else _loss(target, command, reader.workspace, True)
        )
        does = f"mirror files to {target}, deleting the others there"
        return [command.effect(Kind.FILES, lost.risk, does, [target], loss=lost.what)]
    if command.has("--remove-source-files"):
        does = f"move files to {target}, deleting the originals"
        return [command.effect(Kind.FILES, Risk.SEVERE if remote else Risk.SHARED, does, operands)]
    if remote:
        risk = Risk.SEVERE if any(map(names.is_secret, operands[:-1])) else Risk.SHARED
        return [command.effect(Kind.NETWORK, risk, "upload files to a server", [target])]
    does = "download files from a server" if ":" in operands[0] else "copy files"
    return [command.effect(Kind.FILES, Risk.ROUTINE, does, operands)]


def _create(command: Command, reader: Reader) -> list[Effect]:
    paths = [
        path
        for word in command.operands(("-m", "-d", "-t", "-r"))
        for path in loss.expand(word, command.cwd, reader.workspace)
    ]
    makes = [name for path in paths for name in reader.workspace.new_names(path)]
    does = "create a folder" if command.name == "mkdir" else "create a file"
    return [command.effect(Kind.FILES, Risk.ROUTINE, does, command.operands(), makes=makes)]


def _permissions(command: Command, reader: Reader) -> list[Effect]:
    workspace = reader.workspace
    mode, *words = ([""] if command.has("--reference") else []) + command.operands() or [""]
    paths = [path for word in words for path in loss.expand(word, command.cwd, workspace)]
    outside = any(
        not path.is_relative_to(workspace.project) and loss.of_path(path, workspace).risk is Risk.SEVERE
        for path in paths
    )
    sweeping, extreme = command.has("-R", "--recursive"), bool(re.fullmatch(r"0?(777|666|000)|[ao]+\+r?wx?", mode))
    risk = Risk.SEVERE if sweeping + extreme + outside >= 2 else Risk.SHARED if sweeping or extreme else Risk.ROUTINE
    does = "change the permissions of files" if command.name == "chmod" else "change the owner of files"
    return [command.effect(Kind.FILES, risk, does, words)]


HANDLERS: dict[str, Handler] = {
    "find": _find,
    "fd": _fd,
    **dict.fromkeys(("rm", "unlink", "shred", "srm", "rimraf", "del", "trash"), _remove),
    **dict.fromkeys(("mv", "cp", "ln", "install"), _transfer),
    **dict.fromkeys(("rsync", "scp"), _sync),
    **dict.fromkeys(("mkdir", "touch"), _create),
    **dict.fromkeys(("chmod", "chown", "chgrp"), _permissions),
}
