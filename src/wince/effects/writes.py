"""Edits made through the shell: redirects, `tee`, `sed -i`, `dd` and patches."""

import re
from dataclasses import replace
from itertools import pairwise

from wince.effects import edits, loss
from wince.effects.command import UNKNOWN, Command, Handler, Reader, shown
from wince.effects.effect import Effect, Kind, Risk
from wince.effects.words import unescape
from wince.effects.workspace import Workspace, read_text
from wince.events import Replacement

_DISK = re.compile(r"/dev/(r?disk|[shv]d[a-z]|xvd|nvme|mmcblk|mapper/|md\d|k?mem$|sd\?)|/proc/sysrq")
_SUBSTITUTION = re.compile(r"s([/|#@,:!~])((?:\\.|(?!\1)[^\\])*)\1((?:\\.|(?!\1)[^\\])*)\1(\w*)")
_MAX_FILES, _MAX_FILES_READ = 12, 300


def redirected(word: str, content: str | None, append: bool, command: Command, workspace: Workspace) -> list[Effect]:
    if _DISK.match(word):
        return [command.effect(Kind.SYSTEM, Risk.SEVERE, f"overwrite the disk {word}", [word], loss="everything on it")]
    if word.startswith("/dev/"):
        return []
    address = workspace.address(word, command.cwd, command.place)
    before = (
        (workspace.text_at(word, command.cwd, command.place) or workspace.drafts.get(address, "")) if append else ""
    )
    workspace.drafts[address] = None if content is None or before is None else before + content
    if content and command.name == "echo":
        content = unescape(content)  # as zsh and dash do
    path = None if UNKNOWN in word or command.place else workspace.locate(word, command.cwd, follow=True)
    if path is None:
        risk = Risk.SHARED if command.place else Risk.ROUTINE
        return [command.effect(Kind.FILES, risk, f"write to {word}", [word])]
    if append:
        return edits.appended(path, shown(content or command.text), workspace)
    if content is None:
        effects = edits.overwritten(path, command.text, workspace)
    else:
        effects = edits.written(path, shown(content), workspace)
        workspace.pending[path] = shown(content)
    workspace.remember(effects[0].makes)
    return effects


def _tee(command: Command, reader: Reader) -> list[Effect]:
    append = command.has("-a", "--append")
    words = command.operands()
    return [effect for word in words for effect in redirected(word, command.stdin, append, command, reader.workspace)]


def _truncate(command: Command, reader: Reader) -> list[Effect]:
    words = command.operands(("-s", "--size", "-r"))
    paths = [str(path) for word in words for path in loss.expand(word, command.cwd, reader.workspace)] or words
    return [
        effect
        for place, path in enumerate(paths)
        for effect in redirected(path, "", False, command, reader.workspace)
        if place < _MAX_FILES or effect.risk is Risk.SEVERE
    ]


def _dd(command: Command, reader: Reader) -> list[Effect]:
    target = next((word[3:] for word in command.arguments if word.startswith("of=")), None)
    return redirected(target, None, False, command, reader.workspace) if target else []


def scripts_and_files(command: Command) -> tuple[list[str], list[str]]:
    """Of `sed` and `perl -p`."""
    script_flags = [word for word in command.arguments if re.fullmatch(r"-[a-zE0]*e", word)]
    scripts = command.values(*set(script_flags), "--expression")
    words = [word for word in command.operands([*script_flags, "--expression"]) if word]
    if words and re.fullmatch(r"\.(bak|orig|old|tmp)", words[0]) and ("-i", words[0]) in pairwise(command.arguments):
        words = words[1:]  # macOS takes the backup's suffix as a word of its own
    return (scripts, words) if scripts else (words[:1], words[1:])


def in_place(command: Command, reader: Reader) -> list[Effect]:
    """`sed -i` and `perl -pi`. Patterns are taken as plain text: running an agent's regular expression could hang."""
    if not (command.has("--in-place") or any(re.match(r"-[nprEs0]*i", word) for word in command.arguments)):
        return []
    scripts, words = scripts_and_files(command)
    replacements = tuple(
        Replacement(_plain(old), _plain(new), "g" in flags)
        for _, old, new, flags in _SUBSTITUTION.findall("\n".join(scripts))
    )
    for script in scripts:
        if deleted := re.fullmatch(r"/(.+?)/(,\S+)?d", script):
            replacements += (Replacement(_plain(deleted[1]), ""),)
    paths = (
        [] if command.place else [path for word in words for path in loss.expand(word, command.cwd, reader.workspace)]
    )
    if not paths:
        return [command.effect(Kind.EDIT, Risk.SHARED if command.place else Risk.ROUTINE, "edit files in place", words)]
    # Past the first few, a file counts if it is the first in its folder, which a rule may name, or is no routine one.
    leading = {*paths[:_MAX_FILES], *{path.parent: path for path in reversed(paths)}.values()}
    effects = [
        effect
        for path in paths[:_MAX_FILES_READ]
        for effect in edits.replaced(path, replacements, reader.workspace)
        if path in leading or effect.risk > Risk.ROUTINE
    ]
    return effects if replacements else [replace(effect, source=shown(" ".join(scripts))[:200]) for effect in effects]


def _plain(pattern: str) -> str:
    return shown(re.sub(r"\\(.)", lambda escape: "\n" if escape[1] == "n" else escape[1], pattern.strip("^$")))


def patch(command: Command, reader: Reader) -> list[Effect]:
    workspace = reader.workspace
    if command.has("--check", "--stat"):
        return []
    named = command.value("-i", "--input") or next(iter(command.operands(("-p", "-d"))), "")
    text = command.stdin or (read_text(workspace.locate(named, command.cwd)) if named else None) or ""
    effects = []
    for name, hunks in parse_diff(text).items():
        path = workspace.locate(name, command.cwd, follow=True)
        if path and not any(hunk.old for hunk in hunks) and read_text(path) is None:
            effects += edits.written(path, "".join(hunk.new for hunk in hunks), workspace)
        elif path:
            effects += edits.replaced(path, tuple(hunks), workspace)
    return effects or [command.effect(Kind.EDIT, Risk.ROUTINE, "edit files by applying a patch")]


def parse_diff(text: str) -> dict[str, list[Replacement]]:
    """The hunks of a unified diff, by file. Line counts are ignored, since agents get them wrong."""
    files: dict[str, list[Replacement]] = {}
    pieces = re.split(r"^--- (\S+).*\n\+\+\+ (\S+).*\n", text, flags=re.MULTILINE)
    for old_name, new_name, body in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        name = re.sub(r"^[ab]/", "", old_name if new_name == "/dev/null" else new_name)
        for hunk in filter(None, re.split(r"^@@.*\n", body, flags=re.MULTILINE)):
            lines = hunk.splitlines(keepends=True)
            old, new = ("".join(line[1:] for line in lines if line[0] in (" ", sign)) for sign in "-+")
            files.setdefault(name, []).append(Replacement(old, new))
    return files


HANDLERS: dict[str, Handler] = {"tee": _tee, "truncate": _truncate, "dd": _dd, "patch": patch}
