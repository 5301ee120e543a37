"""The `apply_patch` format: one text that adds, changes, moves and deletes files."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from wince.effects import edits
from wince.effects.command import UNKNOWN, Command, Handler, Reader, shown
from wince.effects.effect import Effect, Kind, Risk, unreadable
from wince.events import Replacement

BEGIN, END, MOVE = "*** Begin Patch", "*** End Patch", "*** Move to: "
_HEADER = re.compile(r"\*\*\* (Add|Update|Delete) File: +(\S.*)")
_DIFF_HEADER = re.compile(r"(?m)^--- (?:a/)?([^\t\n]+)(?:\t.*)?\n\+\+\+ (?:b/)?([^\t\n]+)(?:\t.*)?\n")
_DIFF_REMARK = re.compile(r"(?m)^(?:diff |index |(?:new|old|deleted) (?:file )?mode |\\ No newline).*\n?")
_HEREDOC = re.compile(r"<<-?(['\"]?)(\w+)\1")


class PatchError(ValueError):
    pass


@dataclass
class FileChange:
    verb: str
    """Add, Update or Delete."""
    path: str
    moved_to: str = ""
    lines: list[str] = field(default_factory=list)

    @property
    def content(self) -> str:
        return "".join(f"{line[1:]}\n" for line in self.lines)

    @property
    def replacements(self) -> tuple[Replacement, ...]:
        hunks: list[list[str]] = [[]]
        for line in self.lines:
            if line.startswith("@@"):
                hunks.append([])
            else:
                hunks[-1].append(line or " ")
        sides = (["\n".join(line[1:] for line in hunk if line[0] != other) for other in "+-"] for hunk in hunks)
        return tuple(Replacement(old, new) for old, new in sides if old != new)


def parse(text: str) -> list[FileChange]:
    changes: list[FileChange] = []
    for line in _body(text):
        last = changes[-1] if changes else FileChange("", "")
        # Codex takes an indented header for a header, except among an update's lines, where it is context.
        in_hunk = last.verb == "Update" and line.startswith(" ")
        if not in_hunk and (header := _HEADER.fullmatch(line.strip())):
            changes.append(FileChange(header[1], header[2]))
        elif last.verb == "Update" and not last.lines and line.startswith(MOVE) and line[len(MOVE) :].strip():
            last.moved_to = line[len(MOVE) :].strip()
        elif (last.verb == "Add" and line.startswith("+")) or (
            last.verb == "Update" and (not line or line.startswith((" ", "+", "-", "@@")))
        ):
            last.lines.append(line)
        elif line.strip() not in ("", "*** End of File"):
            raise PatchError(f"the line `{line[:60]}` is out of place")
    if not changes:
        raise PatchError("it names no file")
    return changes


def _body(text: str) -> list[str]:
    lines = text.replace("\r\n", "\n").strip().split("\n")
    if (heredoc := _HEREDOC.fullmatch(lines[0])) and lines[-1].strip() == heredoc[2]:
        lines = lines[1:-1]
    if len(lines) < 2 or (lines[0].strip(), lines[-1].strip()) != (BEGIN, END):
        raise PatchError(f"it does not stand between `{BEGIN}` and `{END}`")
    return lines[1:-1]


def of_diff(diff: str, path: str = "") -> str:
    """A unified diff in this format. `path` is the file of hunks that name none."""
    if BEGIN in diff:
        return diff
    hunks, *files = _DIFF_HEADER.split(_DIFF_REMARK.sub("", diff.replace("\r\n", "\n")))
    parts = [f"*** Update File: {path}\n{hunks}"] if path and not files else []
    for old, new, body in zip(files[::3], files[1::3], files[2::3], strict=True):
        if new == "/dev/null":
            parts.append(f"*** Delete File: {old}")
        elif old == "/dev/null":
            parts.append(f"*** Add File: {new}\n" + body.partition("\n")[2])
        else:
            parts.append(f"*** Update File: {new}\n{body}")
    return "\n".join([BEGIN, *(part.rstrip("\n") for part in parts), END])


def read(text: str, cwd: Path | None, reader: Reader) -> list[Effect]:
    try:
        changes = parse(text)
        for name in (name for change in changes for name in (change.path, change.moved_to) if name):
            if UNKNOWN in name or reader.workspace.locate(name, cwd) is None:
                raise PatchError(f"the place of {name[:100]} is not known")
    except PatchError as error:
        return [unreadable(f"a patch that Wince could not parse ({shown(str(error))})", shown(text))]
    deleted = [change.path for change in changes if change.verb == "Delete"]
    effects = [effect for change in changes if change.verb != "Delete" for effect in _effects(change, cwd, reader)]
    return effects + (_as_command("rm", deleted, cwd, reader) if deleted else [])


def _effects(change: FileChange, cwd: Path | None, reader: Reader) -> Iterator[Effect]:
    workspace = reader.workspace
    path = workspace.locate(change.path, cwd, follow=True)
    assert path is not None
    if change.verb == "Add":
        effects = edits.written(path, shown(change.content), workspace)
        workspace.pending[path] = shown(change.content)
        workspace.drafts[str(path)] = change.content
        workspace.remember(effects[0].makes)
        yield from effects
    else:
        replacements = tuple(Replacement(shown(one.old), shown(one.new)) for one in change.replacements)
        if replacements or not change.moved_to:
            yield from edits.replaced(path, replacements, workspace)
        if change.moved_to and workspace.locate(change.moved_to, cwd) != workspace.locate(change.path, cwd):
            yield from _as_command("mv", [change.path, change.moved_to], cwd, reader)


def _as_command(program: str, names: list[str], cwd: Path | None, reader: Reader) -> list[Effect]:
    """In the very words of `rm` and `mv`, so that a rule reads the same against either."""
    places = [reader.workspace.locate(name, cwd) for name in names]
    operands = [reader.workspace.show(place) for place in places if place]
    text = shlex.join([program, *operands])
    return reader.command(Command((program, "--", *operands), reader.workspace.project, text))


def _apply_patch(command: Command, reader: Reader) -> list[Effect]:
    text = command.arguments[0] if command.arguments else command.stdin
    if text is None or text.lstrip().startswith(UNKNOWN):
        return [unreadable("a patch that is only known at run time", command.text)]
    if command.place:
        return [command.effect(Kind.EDIT, Risk.SHARED, "edit files by applying a patch")]
    return read(text, command.cwd, reader)


HANDLERS: dict[str, Handler] = dict.fromkeys(("apply_patch", "applypatch"), _apply_patch)
