"""What the agent was after when it made a call, which sets how freely the result may be cut."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache
from importlib.resources import files

from tree_sitter import Node

from wince.effects.parsing import as_written, text_of
from wince.events import Action, Remote, Shell

_SHOW = re.compile(r"\bwince['\"]?\s+show\b")
_LOG_FILE = re.compile(r"(?i)\.(?:log|out|err|output)(?:[.-][\d-]+)?(?:\.gz)?$|^/var/log/|nohup\.out$")
_MAYBE_LOG = re.compile(r"(?i)(?:\b|_)(?:logs?|out|output|results?)(?:\b|_).*(?:\.(?:txt|jsonl|ndjson)|/[\w-]+)$")
_WORK = re.compile(r"(?i)(?:\b|_)(?:tests?|build|install|lint|check|deploy|ci|setup|logs?)(?:\b|_)")
_ADDRESSED_SOURCE = re.compile(r"://\S+\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|[ch]|cpp|sh|md|ya?ml|toml|diff|patch)$")
_CODE = re.compile(
    r"(?m)^[ \t\d]{0,40}(?:(?:def|class|import|from|return|func|fn|pub|const|let|var|export|function|package|public"
    r"|private|static|if|for|#include|#define) |//|[})];?$)|[;{]$(?<![\"\]]: \{)(?<!  \{)"
)
_DIFF = re.compile(r"(?m)^(?:diff --git |@@ -\d)")
_SHELLS = ("sh", "bash", "zsh", "dash")
_INTERPRETERS = re.compile(r"python[\d.]*|node|ruby|perl|php|sh|bash|zsh")
_TAKES_PATTERN = re.compile(r"z?[ef]?grep|rg|ag|ack|sed|g?awk|[jy]q")
_PASSES_ON = ("cat", "head", "tail", "tee", "less", "more")
_SILENT = ("cd", "pushd", "popd", "export", "set", "source", ".", "echo", "printf", "true", "sleep", "mkdir", "rm")
_LONGEST_COMMAND, _MOST_WORDS, _SAMPLE = 50_000, 200, 50_000


class Wanted(IntEnum):
    """Of a command's parts, the highest counts."""

    NOTHING = 0
    REPORT = 1
    UNKNOWN = 2
    DATA = 3
    SOURCE = 4


@cache
def _programs() -> dict[str, frozenset[str]]:
    known = tomllib.loads(files(__package__).joinpath("programs.toml").read_text("utf-8"))
    return {group: frozenset(names.split()) for group, names in known.items()}


def wanted(action: Action | None, output: str) -> Wanted:
    match action:
        case Shell(command) | Remote(_, _, {"command": str(command)}):
            is_left = len(command) > _LONGEST_COMMAND or _SHOW.search(command)
            asked = Wanted.SOURCE if is_left else _of_script(command) or Wanted.UNKNOWN
        case Remote(_, name, _) if _WORK.search(name):
            asked = Wanted.UNKNOWN
        case _:
            return Wanted.SOURCE
    return Wanted.SOURCE if asked > Wanted.REPORT and _looks_like_source(output[:_SAMPLE]) else asked


def _looks_like_source(text: str) -> bool:
    """For the ways of printing a file that no list holds."""
    return bool(_DIFF.search(text)) or len(_CODE.findall(text)) > max(3, text.count("\n") / 5)


def _of_script(script: str) -> Wanted:
    commands = []
    written: set[str] = set()
    for node in _nodes(as_written(script)):
        if node.type == "command":
            parts = (*node.children_by_field_name("name"), *node.children_by_field_name("argument"))
            words = [text_of(part).strip("'\"") for part in parts[:_MOST_WORDS]]
            commands.append(words)
            written.update(words[1:] if words[:1] == ["tee"] else ())
        elif node.type == "file_redirect" and (target := node.child_by_field_name("destination")):
            if text_of(node).startswith("<"):
                commands.append(["cat", text_of(target).strip("'\"")])
            else:
                written.add(text_of(target).strip("'\""))
    return max((_of_command(words, written) for words in commands if words), default=Wanted.NOTHING)


def _nodes(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        # What `$(…)` prints goes into the command, unless `echo` passes it on.
        if node.type != "command" or text_of(node).startswith(("echo ", "printf ")):
            waiting += node.named_children


def _of_command(words: Sequence[str], written: set[str]) -> Wanted:
    known, program, arguments = _programs(), words[0].rpartition("/")[2], words[1:]
    operands = [word for word in arguments if not word.startswith(("-", "+")) and not word.isdigit()]
    # The value of an option may come before the subcommand, as in `git -C app diff`.
    names = {program, *(f"{program}.{word}" for word in operands[: 3 if arguments[:1] != operands[:1] else 1])}
    if program in _SILENT:
        return Wanted.NOTHING
    if program in _SHELLS and operands and any(re.fullmatch(r"-\w*c", word) for word in arguments):
        return _of_script(operands[0])
    if names & known["wrappers"] or (program == "find" and "-exec" in arguments):
        return _of_wrapped(program, arguments, written) or (Wanted.DATA if program == "find" else Wanted.UNKNOWN)
    if names & known["source"] or _prints_source(names, arguments):
        return Wanted.SOURCE
    if program in known["readers"] or program == "tee":
        return _of_files(program, operands[bool(_TAKES_PATTERN.fullmatch(program)) :], arguments, written)
    if names & known["data"] or known["listing"].intersection(arguments):
        return Wanted.DATA
    if _INTERPRETERS.fullmatch(program):
        if "-m" in arguments and operands:
            return _of_command(arguments[arguments.index("-m") + 1 :] or operands, written)
        program = "test" if "--test" in arguments else next(iter(operands), "")
        if {"-c", "-e"}.intersection(arguments):
            return Wanted.UNKNOWN
    return Wanted.REPORT if names & known["runners"] or _WORK.search(program) else Wanted.UNKNOWN


def _prints_source(names: set[str], arguments: Sequence[str]) -> bool:
    if names & {"git.log", "git.stash"}:
        return any(word in ("-p", "-u", "--patch") or word.startswith("-L") for word in arguments)
    return ("gh.pr" in names and "diff" in arguments) or (
        bool(names & {"curl", "wget"}) and any(_ADDRESSED_SOURCE.search(word[-200:]) for word in arguments)
    )


def _of_wrapped(wrapper: str, arguments: Sequence[str], written: set[str]) -> Wanted:
    """A wrapper's own options are too many to know, so the command starts at the first program that is known."""
    known = _programs()
    for place, word in enumerate(arguments):
        name = word.rpartition("/")[2]
        if wrapper == "ssh" and " " in word:
            return _of_script(word)
        if wrapper in ("xargs", "find") and name in known["readers"]:
            return Wanted.SOURCE
        is_known = any(name in group for title, group in known.items() if title != "listing")
        if is_known or name in ("git", "gh", "kubectl") or _INTERPRETERS.fullmatch(name):
            return _of_command(arguments[place:], written)
    return Wanted.REPORT if wrapper == "docker" and {"up", "build", "logs"}.intersection(arguments) else Wanted.NOTHING


def _of_files(program: str, names: Sequence[str], arguments: Sequence[str], written: set[str]) -> Wanted:
    of_lines = Wanted.REPORT if program in _PASSES_ON else Wanted.DATA
    if program == "tee":
        return Wanted.NOTHING
    if not names:
        searches_tree = program in ("rg", "ag", "ack") or any(re.match(r"-\w*[rR]|--recursive", w) for w in arguments)
        if searches_tree and program not in ("sed", "jq", "yq"):
            return Wanted.SOURCE
        return Wanted.NOTHING if program in _PASSES_ON else Wanted.DATA
    if all(_LOG_FILE.search(name[-200:]) for name in names):
        return of_lines
    if all(name in written or _LOG_FILE.search(name[-200:]) or _MAYBE_LOG.search(name[-200:]) for name in names):
        return max(of_lines, Wanted.UNKNOWN)
    return Wanted.SOURCE
