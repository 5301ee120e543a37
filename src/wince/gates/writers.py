"""Commands that write files, and where in their arguments they say which."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wince.effects import catalog
from wince.effects.command import UNKNOWN, Command, shown
from wince.effects.effect import Effect, Kind, Risk
from wince.effects.workspace import Workspace, read_text
from wince.events import Replacement

_SUBSTITUTION = re.compile(r"(?<![a-z])s([/|#@,:!~])((?:\\.|(?!\1)[^\\])*)\1((?:\\.|(?!\1)[^\\])*)\1(\w*)")
_INTERPRETER = re.compile(r"python[\d.]*|node(js)?|bun|deno|tsx|ts-node|ruby|perl|php")
_CODE_WRITES = re.compile(
    r"""\bf?open\w*\((?:[^()\n]|\([^()\n]*\))*?['"](?:[wax][bt+]{0,2}|rb?\+|>>?[^'"]*)['"]|inplace ?= ?True"""
    r"|\b(?:write_text|write_bytes|(?:write|append|copy|writeText)File(?:Sync)?|createWriteStream|file_put_contents"
    r"|(?:File|IO|Bun)\.write|shutil\.(?:copy\w*|move|rmtree)|os\.(?:rename|replace|remove|makedirs|mkdir|symlink)"
    r"|unlink(?:Sync)?|(?:rename|rm|mkdir|cp)Sync|to_csv|FileUtils\.\w+)\b|\)\.(?:touch|mkdir|rename)\("
)
_LITERAL = re.compile(
    r"""(?P<old>(?:replace|sub)\(\s*r?)?(?P<quote>\"{3}|'{3}|["'`])(?P<text>(?:\\.|[^\\])*?)(?P=quote)""", re.DOTALL
)
_FILE_NAME = re.compile(r"[\w@~./\[\]-]*[\w\]]\.[a-z]\w{0,5}|[\w~.-]*/[\w./-]+")
_ON_OPERANDS = {
    "mkdir": ("-m",),
    "touch": ("-d", "-t", "-r"),
    "truncate": ("-s", "--size", "-r"),
    **dict.fromkeys(("rm", "unlink", "shred", "rmdir", "sponge", "ed", "dos2unix", "unix2dos"), ()),
    **dict.fromkeys(("ex", "vi", "vim", "nvim"), ("-c", "--cmd", "-S")),
}
"""Each with its options that take a value."""
_OUTPUT_OPTIONS = {"curl": ("-o", "--output"), "wget": ("-O", "--output-document"), "sort": ("-o", "--output")}
_REWRITES = ("reformat the code", "fix lint problems")
_GIT_DISCARDS = ("discard ", "leave ", "reset the branch", "delete the untracked", "delete all untracked", "resolve a")
_GIT_PATCHES = ("cherry-pick a", "revert a", "run git am")


class InPlace(NamedTuple):
    files: list[str]
    replacements: list[Replacement]


class Code(NamedTuple):
    writes: int
    files: list[str]
    """Those that it names, which may include some that it only reads."""
    text: str


def in_place(command: Command) -> InPlace | None:
    if command.name in ("awk", "gawk") and "inplace" in command.values("-i"):
        program, *files = command.operands(("-i", "-v", "-F")) or [""]
        return InPlace(files, [Replacement("", shown(program))])
    is_in_place = command.has("--in-place") or any(re.match(r"-[nprEsz0l]*i", word) for word in command.arguments)
    if command.name not in ("sed", "gsed", "perl", "ruby") or not is_in_place:
        return None
    flags = {word for word in command.arguments if re.fullmatch(r"-[a-z0]*e|--expression|-f", word)}
    scripts, files = command.values(*flags), [word for word in command.operands(flags) if word]
    if not scripts:
        scripts, files = files[:1], files[1:]
    script = shown("\n".join(scripts))
    found = [Replacement(_plain(old), _plain(new), "g" in how) for _, old, new, how in _SUBSTITUTION.findall(script)]
    if deleted := re.fullmatch(r"(?:/(.+?)/|[\d,$]+)(?:,\S+)?d", script):
        found = [Replacement(_plain(deleted[1] or ""), "")]
    inserted = re.sub(r"^(?:/.*?/|[\d,$]+) ?[aic]\\?", "", script)
    return InPlace(files or [UNKNOWN], found or [Replacement("", _plain(inserted))])


def _plain(pattern: str) -> str:
    return re.sub(r"\\(.)", lambda escape: "\n" if escape[1] == "n" else escape[1], pattern.strip("^$"))


def _git_words(command: Command) -> tuple[str, ...]:
    return command.after_options(("-C", "-c", "--git-dir", "--work-tree")) if command.name == "git" else ()


def diff_applied_by(command: Command, workspace: Workspace) -> str | None:
    """Empty if the command applies one that cannot be read."""
    words = command.words if command.name == "patch" else _git_words(command)
    if command.name != "patch" and words[:1] != ("apply",):
        return None
    inner = command.running(words)
    if inner.has("--check", "--stat", "--numstat", "--dry-run", "--cached", "--version", "--help"):
        return None
    named = inner.values("-i", "--input") or inner.operands(("-p", "-d"))
    if command.name == "patch" and not inner.has("-i", "--input") and named:  # patch FILE [DIFF]
        path = workspace.locate(named[1], command.cwd) if named[1:] else None
        diff = command.stdin or read_text(path) or ""
        return f"--- {named[0]}\n+++ {named[0]}\n@@{diff.partition('@@')[2]}\n"
    paths = [workspace.locate(name, command.cwd, follow=True) for name in named if name != "-"]
    texts = [workspace.pending.get(path) or read_text(path) or "" for path in paths if path]
    return shown(command.stdin or "".join(texts))


def inline(command: Command, workspace: Workspace) -> Code | None:
    """Code that comes with the call, or from a scratch file. A project's own programs do their normal work."""
    if not _INTERPRETER.fullmatch(command.name) or (command.name == "python" and command.arguments[:1] == ("-m",)):
        return None
    first = next(iter(command.operands()), "-")
    path = workspace.locate(first, command.cwd, follow=True) if _FILE_NAME.fullmatch(first) else None
    if command.has("-c", "-e", "-E", "-p", "-r", "--eval") and not path:
        code = "\n".join(command.operands()[:1])
    elif path and (path in workspace.pending or not path.is_relative_to(workspace.project)):
        code = workspace.pending.get(path) or read_text(path) or ""
    else:
        code = command.stdin or "" if first == "-" else ""
    if not (writes := len(_CODE_WRITES.findall(code := shown(code)))):
        return None
    literals = [found["text"] for found in _LITERAL.finditer(code) if not found["old"]]
    files = [text for text in literals if _FILE_NAME.fullmatch(text) and _is_file(text, command, workspace)]
    text = "\n".join(_plain(text) for text in literals if text not in files and len(text) > 3)
    return Code(writes, files or [UNKNOWN], text)


def _is_file(text: str, command: Command, workspace: Workspace) -> bool:
    """`os.path` and `text/html` are not."""
    path = workspace.locate(text, command.cwd)
    return bool(path and (path.exists() or (path.suffix and ("/" in text or len(path.suffix) <= 5))))


def targets(command: Command, effects: Sequence[Effect]) -> list[str]:
    """Those that the command's effects do not give as paths."""
    name, operands = command.name, command.operands()
    effect = effects[0] if effects else Effect(Kind.OTHER, Risk.READ, "")
    if command.has("--help", "--version"):
        return []
    if name in _ON_OPERANDS:
        return [word for word in command.operands(_ON_OPERANDS[name]) if not word.startswith("+")]
    if name in _OUTPUT_OPTIONS:
        return _downloads(command)
    if name in ("chmod", "chown", "chgrp"):
        return operands[1:]
    if name in ("cp", "mv", "ln", "install", "rsync", "scp") and effect.kind is Kind.FILES and effect.risk:
        changed = operands if name == "mv" else operands[-1:]
        return [word for word in changed if UNKNOWN in word or not effect.paths]
    if name == "find" and "-delete" in command.words and not any(one.paths for one in effects):
        return operands[:1]
    if name == "tar" and (command.has("-x", "--extract") or re.fullmatch(r"\w*x\w*", "".join(command.arguments[:1]))):
        return [] if command.has("-O") else [command.value("-C", "--directory") or "."]
    if name == "unzip" and not command.has("-l", "-t", "-p"):
        return [command.value("-d") or "."]
    if name == "git":
        return _in_git(command, effect)
    if effect.does.startswith(_REWRITES) and catalog.look_up(command):
        return [word for word in operands if re.search(r"[./]", word) or _is_there(word, command)] or ["."]
    return []


def _is_there(word: str, command: Command) -> bool:
    return bool(command.cwd and word.isidentifier() and (command.cwd / word[:200]).is_dir())


def _downloads(command: Command) -> list[str]:
    options = _OUTPUT_OPTIONS[command.name]
    bundled = [word for word in command.arguments if re.fullmatch(rf"-[a-zA-Z]+{options[0][1]}", word)]
    named = command.values(*options, *bundled)
    to_output = any(re.fullmatch(r"-\w*O-", word) for word in command.arguments) or command.has("--spider")
    if not named and not to_output and (command.name == "wget" or (command.name == "curl" and command.has("-O"))):
        folder = command.value("-P", "--output-dir") or "."
        named = [f"{folder}/{word.rsplit('/', 1)[-1]}" for word in command.operands() if "://" in word]
    return [word for word in named if word != "-"]


def _in_git(command: Command, effect: Effect) -> list[str]:
    """History is the guard's business: committing, pulling, stashing and switching branches write nothing here."""
    if _git_words(command)[:1] == ("mv",):
        words = list(effect.targets)
    elif effect.does.startswith(_GIT_DISCARDS):
        words = list(effect.targets) or ["."]
    else:
        words = ["."] if effect.does.startswith(_GIT_PATCHES) else []
    folder = command.running(command.words[: -len(_git_words(command)) or None]).value("-C")
    return [f"{folder}/{word}" if folder and word[:1] != "/" else word for word in words]
