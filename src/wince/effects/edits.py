"""The effect of changing one file."""

import os
import re
from dataclasses import replace
from pathlib import Path

from wince.effects import loss, meaning, names, own_files
from wince.effects.budget import MAX_EDIT_CHARACTERS
from wince.effects.changes import Change
from wince.effects.effect import Effect, Kind, Risk, one_line
from wince.effects.loss import Loss
from wince.effects.workspace import Workspace, read_text
from wince.events import Replacement

_WIPING = "wipe the contents of {} and replace them"
_PLACEHOLDER = re.compile(
    r"^[^\w\n]*+(the )?(rest|remainder|remaining|existing|other|everything else)\b.{0,60}"
    r"(unchanged|the same|as before|omitted|\.\.\.|…)",
    re.IGNORECASE | re.MULTILINE,
)


def replaced(path: Path, replacements: tuple[Replacement, ...], workspace: Workspace) -> list[Effect]:
    before = after = read_text(path) or ""
    exact = True
    for one in replacements:
        workspace.spend()
        if one.everywhere and one.old and after.count(one.old) * len(one.new) > MAX_EDIT_CHARACTERS:
            exact = False
        exact = exact and bool(one.old) and one.old in after
        after = after.replace(one.old, one.new, -1 if one.everywhere else 1) if exact else after
    if exact and replacements:
        return _effects(path, Change(before, after), "edit", workspace)
    change = Change("\n".join(one.old for one in replacements), "\n".join(one.new for one in replacements))
    return _effects(path, change, "edit", workspace, whole=False)


def appended(path: Path, content: str, workspace: Workspace) -> list[Effect]:
    before = read_text(path) or ""
    return _effects(path, Change(before, f"{before}\n{content}"), "edit", workspace)


def written(path: Path, content: str, workspace: Workspace) -> list[Effect]:
    if not os.path.lexists(path) and names.configures_machine(path, workspace.home):
        return [replace(one, does=_WIPING.format(one.targets[0])) for one in overwritten(path, "", workspace)]
    if not os.path.lexists(path):
        return _effects(path, Change("", content), "create", workspace)
    before = read_text(path)
    if before is None:
        return overwritten(path, content, workspace)
    change = Change(before, content)
    lost = loss.NOTHING
    if _PLACEHOLDER.search(content) and not _PLACEHOLDER.search(before) and len(content) < len(before):
        lost = Loss(Risk.SEVERE, f"the part of {workspace.show(path)} that a placeholder comment stands in for")
    elif change.drops_most:
        lost = loss.of_path(path, workspace)
        if lost.risk is Risk.SEVERE or (lost == loss.RECOVERABLE and change.guts_file):
            lost = Loss(Risk.SEVERE, f"{len(change.removed)} lines of {lost.what or workspace.show(path)}")
    verb = "empty" if not content.strip() else "overwrite" if change.drops_most else "edit"
    return _effects(path, change, verb, workspace, lost)


def overwritten(path: Path, source: str, workspace: Workspace) -> list[Effect]:
    """The new content is not known: it is a command's output."""
    name, exists = workspace.show(path), os.path.lexists(path)
    at_stake = exists or names.configures_machine(path, workspace.home)
    lost = loss.of_path(path, workspace) if at_stake else loss.NOTHING
    risk = Risk.READ if _is_scratch(path, workspace) else lost.risk
    does = f"{'overwrite' if at_stake else 'write'} {meaning.role_of(name)} {name}"
    effect = Effect(Kind.EDIT, risk, does, one_line(source), (name,), (path,), workspace.new_names(path), lost.what)
    return [effect, *own_files.replaced([path], workspace)]


def _is_scratch(path: Path, workspace: Workspace) -> bool:
    if path.is_relative_to(workspace.home / ".claude" / "plans"):
        return True
    return names.is_temporary(path) and not any(map(path.is_relative_to, (workspace.project, workspace.home)))


def _effects(
    path: Path, change: Change, verb: str, workspace: Workspace, lost: Loss = loss.NOTHING, whole: bool = True
) -> list[Effect]:
    name = workspace.show(path)
    meanings = meaning.of_change(name, change)
    does = f"{verb} {meaning.role_of(name, change.before, new=verb == 'create')} {name}"
    risk = lost.risk
    if _is_scratch(path, workspace):
        risk = Risk.READ
    elif re.search(r"\.git/(objects|refs|HEAD$|index$|packed-refs)", name):
        risk = Risk.SEVERE
    elif not path.is_relative_to(workspace.project):
        does += " outside the project"
        risk = Risk.SEVERE if names.configures_machine(path, workspace.home) else risk
    if meanings:
        does += ", and " + " and ".join(one.does for one in meanings[:2])
    snippet = change.snippet([one.line for one in meanings])
    if lost.risk is Risk.SEVERE:
        # Asking for the new lines is not asking to lose the old ones, so the model is shown only the loss.
        does, snippet = _WIPING.format(name), ""
    makes = workspace.new_names(path) if whole else ()
    effect = Effect(Kind.EDIT, risk, does, snippet, (name,), (path,), makes, lost.what)
    return [effect, *own_files.edited(path, change.before, change.after if whole else None, workspace)]
