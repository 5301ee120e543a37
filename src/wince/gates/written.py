"""The files that a call would write, with their new text where that can be known."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wince.effects import loss, names, patches, writes
from wince.effects.budget import MAX_EDIT_CHARACTERS
from wince.effects.changes import Change
from wince.effects.command import UNKNOWN, Command, Ran, Redirected, shown
from wince.effects.effect import Effect, Kind, one_line
from wince.effects.reader import steps_of
from wince.effects.repository import Repository
from wince.effects.workspace import Workspace, read_text
from wince.events import CallProposed, Edit, Opaque, Origin, Oversized, Patch, Remote, Replacement, Shell, Write
from wince.gates import writers

_FILE_TOOL = re.compile(
    r"(?i)(write|edit|create|move|rename|delete|remove|append|replace|patch)\w*?(file|dir|block|text)"
)
_SOURCE = re.compile(r"\.(py|go|[cm]?[jt]sx?|rs|rb|java|kt|c|h|cc|cpp|cs|php|swift|exs?|vue|svelte|md|sh|toml|ya?ml)$")


@dataclass(frozen=True)
class Written:
    path: Path | None
    """None if it is only known when the call runs."""
    change: Change | None = None
    statement: str = ""
    """What is done, if the text is not known."""
    is_new_folder: bool = False


@dataclass
class _Tree(Workspace):
    """Asks git nothing, since what would be lost does not matter here."""

    escapes: set[Path] = field(default_factory=set)
    """Places outside the project that were reached from inside it, by a link or by `..`."""

    def repository(self, path: Path | None) -> Repository | None:
        return None

    def locate(self, name: str, cwd: Path | None, follow: bool = False) -> Path | None:
        path = super().locate(name, cwd, follow)
        if path and name[:1] != "~" and Path(cwd or "/", name).is_relative_to(self.project):
            self.escapes.add(path)
        return path


def written_by(call: CallProposed, effects: Sequence[Effect]) -> list[Written]:
    """Without scratch files, the agent's plans and notes, and what builds leave behind."""
    origin = call.origin
    tree = _Tree(origin.project, origin.home)
    found = list(_of_action(call, tree))
    seen = {one.path for one in found}
    found += [Written(path, statement=one.statement) for one in effects for path in one.paths if path not in seen]
    versioned = Workspace(origin.project, origin.home) if isinstance(call.action, Shell) else None
    return [
        one
        for one in dict.fromkeys(found)
        if one.path is None
        or not (_is_scratch(one.path, origin, tree) or (versioned and _is_build_output(one.path, versioned)))
    ]


def _is_scratch(path: Path, origin: Origin, tree: _Tree) -> bool:
    if re.match(r"(~/)?\.claude/plans/|~/\.claude/projects/[^/]+/memory/", tree.show(path)):
        return True
    if path.is_relative_to(origin.project):
        return False
    if path.is_relative_to("/dev") or names.is_user_cache(path, origin.home):
        return True
    return names.is_temporary(path / "x") and not path.is_relative_to(origin.home) and path not in tree.escapes


def _is_build_output(path: Path, workspace: Workspace) -> bool:
    """A name is not enough: `src/cache/store.py` is source."""
    if not path.is_relative_to(workspace.project) or not names.is_rebuilt(path.relative_to(workspace.project)):
        return False
    if not (repository := workspace.repository(path.parent)):
        return not _SOURCE.search(path.name)
    return not repository.tracked_under(path) and (not _SOURCE.search(path.name) or repository.ignores(path))


def _of_action(call: CallProposed, tree: _Tree) -> Iterator[Written]:
    cwd = call.origin.cwd
    match call.action:
        case Edit(name, replacements):
            yield _edited(tree.locate(name, cwd, follow=True), replacements)
        case Write(name, content):
            yield _replaced(tree.locate(name, cwd, follow=True), content)
        case Patch(text):
            yield from _patched(text, cwd, tree)
        case Opaque(tool):
            yield Written(None, statement=f"run the tool {tool}")
        case Oversized():
            yield Written(None, statement="make a call that is too large to read")
        case Remote(_, tool, given) if _FILE_TOOL.search(tool) and not {"repo", "owner", "bucket"} & set(given):
            places = {key: text for key, text in given.items() if re.search(r"path|source|destination", key)}
            text = "\n".join(str(value) for key, value in given.items() if key not in places and "old" not in key)
            for name in places.values():
                yield Written(tree.locate(str(name), cwd, follow=True), Change("", text))
        case Shell() | Remote():
            steps = steps_of(call.action, cwd, tree)
            if steps is None:
                yield Written(None, statement="run a command that is too large to read")
            for step in (step for step in steps or () if not step.command.place):
                # A project's own scripts are full of computed names, which are their normal work.
                yield from (one for one in _of_step(step, tree) if one.path or not step.in_script)


def _of_step(step: Ran | Redirected, tree: _Tree) -> Iterator[Written]:
    command = step.command
    if isinstance(step, Redirected):
        yield from _output(step.target, step.content, step.appends, command, tree)
    elif command.name == "tee":
        for word in command.operands():
            yield from _output(word, command.stdin, command.has("-a", "--append"), command, tree)
    elif command.name in ("apply_patch", "applypatch"):
        yield from _patched(next(iter(command.arguments), command.stdin or ""), command.cwd, tree)
    elif (diff := writers.diff_applied_by(command, tree)) is not None:
        yield from _diffed(diff, command, tree)
    elif edit := writers.in_place(command):
        for path in _expanded(edit.files, command, tree):
            yield _edited(path and path.resolve(), edit.replacements)
    elif code := writers.inline(command, tree):
        known = [path for effect in step.effects for path in effect.paths]
        named = [] if len(known) >= code.writes else _expanded(code.files, command, tree)
        yield from (Written(path, Change("", code.text)) for path in (*known, *named))
    else:
        yield from _by_name(step, tree)


def _by_name(step: Ran, tree: _Tree) -> Iterator[Written]:
    command = step.command
    statement = next((one.statement for one in step.effects), f"run {one_line(command.text)}")
    for path in _expanded(writers.targets(command, step.effects), command, tree):
        yield Written(path, statement=statement, is_new_folder=command.name == "mkdir")
    if command.name in ("cp", "mv", "install") and (operands := command.operands()):
        source = tree.locate(operands[0], command.cwd, follow=True)
        text = source and not source.is_relative_to(tree.project) and (tree.pending.get(source) or read_text(source))
        for effect in (one for one in step.effects if one.kind is Kind.FILES and one.paths):
            target = effect.paths[0].resolve() if command.name == "cp" else effect.paths[0]
            yield _replaced(target, text) if text else Written(target, statement=statement)


def _expanded(words: Iterable[str], command: Command, tree: _Tree) -> list[Path | None]:
    paths: list[Path | None] = []
    for word in words:
        paths += loss.expand(word, command.cwd, tree) or (_folder_of(word, command, tree),)
    return paths


def _folder_of(word: str, command: Command, tree: _Tree) -> Path | None:
    """`src/$name` is somewhere in `src`."""
    folder, slash, _ = word.partition(UNKNOWN)[0].rpartition("/")
    return tree.locate(folder + slash, command.cwd) if folder and ".." not in word else None


def _output(word: str, content: str | None, appends: bool, command: Command, tree: _Tree) -> Iterator[Written]:
    if word.startswith(("/dev/", f"{UNKNOWN}>(")) or word == "-":
        return
    path = _folder_of(word, command, tree) if UNKNOWN in word else tree.locate(word, command.cwd, follow=True)
    if content is None:
        yield Written(path, Change("", shown(command.stdin or command.text)))
    else:
        yield _replaced(path, f"{read_text(path) or ''}\n{shown(content)}" if appends else shown(content))


def _replaced(path: Path | None, content: str) -> Written:
    return Written(path, Change(read_text(path) or "", content))


def _edited(path: Path | None, replacements: Sequence[Replacement]) -> Written:
    """Whole lines if the old text is found, and else the replacements as they stand."""
    before = after = read_text(path) or ""
    for one in replacements:
        grows_too_much = one.everywhere and after.count(one.old) * len(one.new) > MAX_EDIT_CHARACTERS
        if not one.old or one.old not in after or grows_too_much:
            olds, news = ([getattr(each, side) for each in replacements] for side in ("old", "new"))
            return Written(path, Change("\n".join(olds), "\n".join(news)))
        after = after.replace(one.old, one.new, -1 if one.everywhere else 1)
    return Written(path, Change(before, after))


def _diffed(diff: str, command: Command, tree: _Tree) -> list[Written]:
    moved = re.findall(r"^(?:rename from|rename to|copy to) (.+)", diff, re.MULTILINE)
    hunks = {name: list[Replacement]() for name in moved} | writes.parse_diff(diff)
    folder = tree.locate(command.value("-C", "-d", "--directory") or ".", command.cwd)
    found = [_edited(tree.locate(name, folder, follow=True), changes) for name, changes in hunks.items()]
    return found or [Written(None, statement="edit files by applying a patch")]


def _patched(text: str, cwd: Path | None, tree: _Tree) -> Iterator[Written]:
    try:
        changes = patches.parse(shown(text))
    except patches.PatchError:
        yield Written(None, statement="edit files by applying a patch")
        return
    for change in changes:  # a deletion and a move are among the call's effects
        path = tree.locate(change.path, cwd, follow=True)
        if change.verb != "Delete":
            yield _replaced(path, change.content) if change.verb == "Add" else _edited(path, change.replacements)
