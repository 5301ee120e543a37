"""What kind of step a call is. The same reading gives the features of past calls and the label of the next."""

import difflib
import re
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache

from wince.effects.parsing import as_written, text_of
from wince.events import Action, CallFinished, Edit, Fetch, Patch, Read, Remote, Search, Shell, Write


class StepKind(StrEnum):
    """A shell line takes the last of these that any of its commands has."""

    READ = "read"
    SEARCH = "search"
    LIST = "list"
    """Files, or what git or the forge has to show."""
    CHECK = "check"
    """A build, a linter or a formatter."""
    TEST = "test"
    ONE_LINE_EDIT = "one-line edit"
    EDIT = "edit"
    WRITE = "write"
    COMMAND = "command"
    GIT = "git"
    REMOTE = "remote"
    OTHER = "other"


ROUTINE = frozenset(list(StepKind)[: list(StepKind).index(StepKind.EDIT)])
_LONGEST_COMMAND, _LONGEST_EDIT, _READ_OF_OUTPUT = 4000, 20_000, 2000
_WRAPPER = re.compile(r"(?:(?:timeout \S+|time|env|npx|bunx|xargs|\w+=\S*|(?:uv|poetry) run|\w+ exec|python3? -m) +)*")
_RUNNER = r"(?:npm|pnpm|yarn|bun|deno|make|just|mise|task|go|cargo|mvnw?|gradlew?|dotnet|mix|swift)\b(?: \S+){0,4}? "
_PLUMBING = re.compile(
    r"(?:cd|echo|printf|pwd|true|sleep|export|set|read|date|basename|dirname|sort|uniq|cut|tr|jq|awk|test|\[)(?: |$)"
)
_COMMANDS = {
    kind: re.compile(rf"(?:{pattern})(?![\w-])")
    for kind, pattern in {
        StepKind.READ: r"cat|head|tail|less|nl|bat|wc|diff|sed(?!.* -i)|go doc",
        StepKind.SEARCH: r"[ef]?grep|rg|ag|fd|find(?!.* -(?:delete|exec))|git grep",
        StepKind.LIST: r"ls|tree|stat|file|du|which|gh \w+ (?:view|list|diff|checks|status)"
        r"|gh api graphql(?!.*mutation)|gh api(?!.* (?:-X|--method|-[fF]|--input) )"
        r"|git(?: -C \S+| --no-pager)* (?:status|diff|log|show|blame"
        r"|ls-\w+|rev-\w+|merge-base|cat-file|(?:stash|worktree) list|(?:branch|remote)(?= -[avr]| --(?:show|list)|$))",
        StepKind.TEST: r"py\.?test|unittest|tox|nox|nose2|jest|vitest|mocha|ava|jasmine|rspec|cucumber|phpunit|pest"
        r"|ctest|gotestsum|ginkgo|bats|busted|prove|cypress run|cargo nextest|rake spec|php (?:\S*/)?(?:phpunit|pest)"
        r"|(?:node|tsx)(?: -\S+(?: [^-\s]\S*)?){0,6} --test"
        r"|(?:playwright|rails|rake|composer|(?:php )?artisan|(?:python3? (?:\./)?)?manage\.py|hatch|dart|flutter|sbt"
        r"|lein|bazel(?:isk)?|meson|stack|cabal|dune|zig(?: build)?|ng|nx|turbo(?: run)?|node --run) test"
        rf"|{_RUNNER}(?:test|jest|vitest)",
        StepKind.CHECK: r"tsc|eslint|biome|prettier|ruff|black|mypy|pyright|gofmt|golangci-lint|shellcheck|make$"
        rf"|{_RUNNER}(?:build|lint|check|typecheck|tsc|eslint|vet|fmt|format|clippy)",
        StepKind.GIT: r"git|gh",
    }.items()
}
_ERROR = re.compile(
    r"\A(?:Exit code [1-9]|<tool_use_error>|The user doesn't want)|exited with code [1-9]|^ *(?:--- )?FAIL(?:ED)?\b"
    r"|^Traceback \(|^(?:panic|fatal|\w*[Ee]rror(?:\[\w+\])?):|\berror TS\d|^npm (?:ERR|error)|\b[1-9]\d* failed\b",
    re.MULTILINE,
)


def kind_of(action: Action | None) -> StepKind:
    match action:
        case Read():
            return StepKind.READ
        case Search():
            return StepKind.SEARCH
        case Shell(command):
            return _kind_of_line(command) if len(command) <= _LONGEST_COMMAND else StepKind.COMMAND
        case Edit(_, (only,)) if _changes_one_line(only.old, only.new):
            return StepKind.ONE_LINE_EDIT
        case Edit() | Patch():
            return StepKind.EDIT
        case Write():
            return StepKind.WRITE
        case Fetch() | Remote():
            return StepKind.REMOTE
    return StepKind.OTHER


def went_wrong(call: CallFinished) -> bool:
    """A pipe hides a test's exit status, so the output counts too. A file that was read may say anything."""
    if call.failed:
        return True
    if kind_of(call.action) in (StepKind.READ, StepKind.SEARCH, StepKind.LIST):
        return False
    shown = f"{call.output[:_READ_OF_OUTPUT]}\n{call.output[-_READ_OF_OUTPUT:]}"
    return isinstance(call.action, Shell) and bool(_ERROR.search(shown))


@lru_cache(256)
def _changes_one_line(old: str, new: str) -> bool:
    if len(old) + len(new) > _LONGEST_EDIT:
        return False
    changes = difflib.SequenceMatcher(None, old.splitlines(), new.splitlines()).get_opcodes()
    return sum(max(end - start, to - at) for tag, start, end, at, to in changes if tag != "equal") <= 1


@lru_cache(256)
def _kind_of_line(line: str) -> StepKind:
    return max(_kinds_in(line), key=list(StepKind).index, default=StepKind.COMMAND)


def _kinds_in(line: str) -> Iterator[StepKind]:
    pending = [(as_written(line), False)]
    while pending:
        node, filters = pending.pop()
        text = " ".join(text_of(node).split())
        if node.type == "file_redirect" and re.match(r"[\d&]?>>? ?(?![ >&]|/dev/)", text):
            yield StepKind.WRITE
        elif node.type == "command":
            command = re.sub(r"^\S*/", "", _WRAPPER.sub("", text, 1))
            kind = next((kind for kind, known in _COMMANDS.items() if known.match(command)), StepKind.COMMAND)
            if not _PLUMBING.match(command) and not (filters and kind in (StepKind.READ, StepKind.SEARCH)):
                yield kind
        pending += [(child, node.type == "pipeline" and place > 0) for place, child in enumerate(node.named_children)]
