"""Walks a shell script's syntax tree and hands on each simple command, with its folder, input and redirects."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from tree_sitter import Node

from wince.effects import builtins, embedded, writes
from wince.effects.budget import MAX_WORDS, check
from wince.effects.builtins import FOLDER, function_key
from wince.effects.command import UNKNOWN, Command, Reader, Redirected
from wince.effects.effect import Effect, Risk, unreadable
from wince.effects.output import printed_by
from wince.effects.parsing import parse, text_of, tree_of
from wince.effects.scope import BREAK, Scope
from wince.effects.words import Words

_MAX_LOOP_VALUES = 24
_MAX_FOLDERS = 4
_COST_OF_A_NODE = 200
"""In characters, so that loops of nothing but assignments run out of budget too."""
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_WORDS = ("word", "regex", "extglob_pattern", "string", "concatenation", "expansion", "arithmetic_expansion")
_RESERVED = frozenset("{ } ! if then elif else fi for while until do done case esac select function".split())
_HARM = re.compile(
    r"(?i)\b(rm +-[a-qs-z]*r\w*|reset --hard|git clean|push (-f|--force)|drop (table|database)|destroy)\b"
)
_TEST = re.compile(rb"[\[!]|\(\(|(test|false|grep|which|command -v)\b")
_LEAVES = re.compile(rb"\b(exit|return)\b")
_LOCALS = re.compile(r"\b(local|declare|typeset) ")
_VARIABLE = re.compile(r"\$(\w+|[@*])|\$\{(\w+|[@*])(\})?")


@dataclass
class _Output:
    target: str
    appends: bool


@dataclass
class _Streams:
    stdin: str | None = None
    upstream: Command | None = None
    outputs: list[_Output] = field(default_factory=list)
    more_words: list[str] = field(default_factory=list)

    def inner(self) -> "_Streams":
        """For one of the commands of a group."""
        return _Streams(self.stdin, self.upstream, list(self.outputs))


class Script:
    """Every branch counts as taken: what might run is judged as if it would."""

    def __init__(self, reader: Reader, caller: Command, scope: Scope) -> None:
        self._reader, self._caller, self._scope = reader, caller, scope
        self._words = Words(scope, reader.budget, self._substitute, self._substitute_text)
        self._trees: dict[str, Node] = {}
        self._effects: list[Effect] = []
        self._traps: list[Command] = []
        self._own_input: _Streams | None = None
        if scope.get(FOLDER) != (folder := str(caller.cwd or "")):
            scope.set(FOLDER, folder)

    def effects(self, text: str) -> list[Effect]:
        # A backslash before CRLF continues the line in some shells, and ends it in others.
        for reading in dict.fromkeys((text, text.replace("\\\r\n", "\n"))):
            self._read(reading, _Streams(self._caller.stdin, self._caller.upstream))
        self._spring_traps(0)
        return self._effects

    def _spring_traps(self, start: int) -> None:
        """Traps are read again as their shell ends, with the variables and functions that came after them."""
        for trap in self._traps[start:]:
            self._effects += self._reader.command(trap)
        del self._traps[start:]

    @contextmanager
    def _subshell(self) -> Iterator[None]:
        start = len(self._traps)
        with self._scope.apart():
            yield
            self._spring_traps(start)

    @contextmanager
    def _branch(self, may_stay: bool = False) -> Iterator[None]:
        """Variables keep their earlier values as possibilities. The folder does so only with `may_stay`."""
        with self._scope.maybe():
            yield
            reached = self._scope.values(FOLDER)
        if not may_stay:
            self._scope.set(FOLDER, *reached)

    @property
    def _cwd(self) -> Path | None:
        return builtins.folders(self._scope)[0]

    def _read(self, text: str, streams: _Streams) -> Command | None:
        if text not in self._trees:
            self._trees[text] = parse(text, self._reader.budget)
        root = self._trees[text]
        last = self._group(root, streams)
        if root.has_error:
            self._unparsed("\n".join(text_of(part) for part in root.children if part.has_error) or text)
        return last

    def _unparsed(self, text: str) -> None:
        effect, harm = unreadable("a command that Wince could not parse", text), _HARM.search(text)
        self._effects.append(replace(effect, loss=f"whatever `{harm[0]}` hits there" if harm else ""))

    def _walk(self, node: Node, streams: _Streams) -> Command | None:
        """Returns the command whose output a pipe or a substitution receives, if there is just one."""
        self._reader.budget.spend(_COST_OF_A_NODE)
        match node.type:
            case "command":
                return self._in_each_case(
                    [node], lambda: self._command(node, replace(streams.inner(), more_words=list(streams.more_words)))
                )
            case "list" | "redirected_statement":
                return self._list(node, streams)
            case "pipeline":
                return self._pipeline(node.named_children, streams)
            case "variable_assignment":
                self._in_each_case([node], lambda: self._scope.update(self._assignment(node)))
            case "declaration_command" | "unset_command":
                self._declare(node)
            case "do_group":
                self._repeat(node, streams)
            case "function_definition":
                self._define(node)
            case "for_statement":
                self._in_each_case(node.children_by_field_name("value"), lambda: self._loop(node, streams))
            case "command_substitution" | "process_substitution":
                self._substitute(node)
            case "subshell":
                with self._subshell():
                    return self._group(node, streams)
            case "if_statement" | "while_statement" | "elif_clause" | "else_clause" | "case_item":
                with self._branch(may_stay=not _leaves(node)):
                    self._group(node, streams)
            case "compound_statement":
                return self._group(node, streams)
            case kind if kind in _WORDS:
                self._words.value(node)
            case _:
                for child in node.named_children:
                    self._walk(child, streams.inner())
        return None

    def _group(self, node: Node, streams: _Streams) -> Command | None:
        last, children = None, [child for child in node.named_children if child.type != "comment"]
        ampersands = {child.end_byte for child, after in pairwise(node.children) if after.type == "&"}
        with self._reader.budget.nesting.deeper():
            for child in children:
                with self._subshell() if child.end_byte in ampersands else nullcontext():
                    last = self._walk(child, streams.inner())
        steps = [step for child in children for step, _ in _steps(child)]
        return last if all((step.text or b"").startswith(b"cd ") for step in steps[:-1]) else None

    def _repeat(self, body: Node, streams: _Streams) -> None:
        """A second turn, if the first has changed a variable that the body reads."""
        for _ in range(2):
            before = self._doubtful([body])
            with self._branch():
                self._group(body, streams)
            if self._doubtful([body]).keys() <= before.keys():
                break

    def _doubtful(self, nodes: Sequence[Node]) -> dict[str, tuple[str, ...]]:
        used = (one[1] or one[2] for node in nodes for one in _VARIABLE.finditer(text_of(node)))
        names = dict.fromkeys("@" if name == "*" or name.isdigit() else name for name in used)
        return {name: values for name in names if len(values := self._scope.values(name)) > 1}

    def _in_each_case(self, nodes: Sequence[Node], act: Callable[[], Command | None]) -> Command | None:
        """Once more for each other value that a variable in these nodes may hold."""
        if not (doubtful := self._doubtful(nodes)):
            return act()
        latest = {name: values[0] for name, values in doubtful.items()}
        start, reached = self._scope.values(FOLDER), list[str]()
        for case in [*({name: value} for name, values in doubtful.items() for value in values[1:]), {}]:
            with self._scope.maybe():
                self._scope.update(latest | case)
                self._scope.set(FOLDER, *start)
                last = act()
                reached[:0] = self._scope.values(FOLDER)
        self._scope.set(FOLDER, *reached)
        return last and Command((), last.cwd, last.text)

    def _substitute(self, node: Node) -> str | None:
        text, workspace = text_of(node).strip(), self._reader.workspace
        streams = _Streams(upstream=Command((), self._cwd, "…") if text.startswith(">") else None)
        with self._subshell():
            if text.startswith("`") and "\\" in text:
                last = self._read(re.sub(r"\\([$`\\])", r"\1", text[1:-1]), streams)
            else:
                last = self._group(node, streams)
        printed = printed_by(last, workspace) if last else None
        if node.type == "command_substitution":
            return printed
        if printed is not None:
            workspace.drafts[UNKNOWN + text] = printed
        return None

    def _substitute_text(self, source: bytes) -> int:
        # Nearly all are short, and parsing the rest of a long heredoc for each would take quadratic time.
        for size in (200, 5_000, len(source)):
            opening = tree_of(source[:size], self._reader.budget).descendant_for_byte_range(0, 1)
            if (node := opening and opening.parent) and node.type == "command_substitution" and not node.has_error:
                break
        else:
            self._unparsed(source.decode("utf-8", "replace"))
            return len(source)
        with self._subshell():
            inner = text_of(node)
            self._read(re.sub(r"\\([$`\\])", r"\1", inner[1:-1]) if inner[0] == "`" else inner[2:-1], _Streams())
        return node.end_byte

    def _assignment(self, node: Node) -> dict[str, str]:
        target, given = node.children[0], node.child_by_field_name("value")
        name, value = text_of(target).partition("[")[0], self._words.value(given) if given else ""
        before = self._scope.get(name)
        if target.type == "subscript":
            self._words.value(target)
            return {name: f"{UNKNOWN}${name}"}
        if any(child.type == "+=" for child in node.children):
            value = f"{before or ''}{BREAK if before and given and given.type == 'array' else ''}{value}"
            self._reader.budget.spend(len(value))
        setting = Command((), self._cwd, text_of(node), place=self._caller.place)
        self._effects += embedded.in_variables({name: value}, setting, self._reader)
        return {name: value}

    def _declare(self, node: Node) -> None:
        is_reference = False
        for child in node.named_children:
            if child.type == "variable_assignment" and not is_reference:
                self._walk(child, _Streams())
                continue
            name, equals, value = (text_of(child) if is_reference else self._words.value(child)).partition("=")
            if equals:
                self._scope.set(name, f"{UNKNOWN}${name}" if is_reference else value)
            elif node.type == "unset_command":
                self._scope.set(name)
            is_reference = is_reference or (name == "-n" and "$(" not in text_of(node))

    def _define(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name and body:
            called, text = (
                text_of(name),
                (node.text or b"")[body.start_byte - node.start_byte :].decode("utf-8", "replace"),
            )
            self._scope.set(function_key(called), text)
            if f"{called}|{called}&" in "".join(text.split()):
                self._effects.append(unreadable("a function that starts itself without end", text_of(node)))
            if called.startswith("command_not_found_handle"):
                self._call(called, (), _Streams())

    def _call(self, name: str, arguments: Sequence[str], streams: _Streams) -> None:
        bodies = self._scope.values(function_key(name))
        size = sum(map(len, arguments))
        for body in bodies:
            # A function within itself is followed once more, and for as long as it passes on less than it was given.
            outer = [given for called, given in self._scope.calling if called == body]
            if len(outer) >= 2 and size >= outer[-1]:
                continue
            self._scope.calling.append((body, size))
            branch = self._branch() if len(bodies) > 1 or _LOCALS.search(body) else nullcontext()
            with branch, self._scope.holding({"@": BREAK.join(arguments)}):
                self._read(body, streams.inner())
            self._scope.calling.pop()

    def _loop(self, node: Node, streams: _Streams) -> None:
        variable, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        values = [word for value in node.children_by_field_name("value") for word in self._words.split(value)]
        if variable and body:
            if not 0 < len(values) <= _MAX_LOOP_VALUES:
                values = [f"{UNKNOWN}${text_of(variable)}"]
            for value in values:
                self._scope.set(text_of(variable), value)
                self._walk(body, streams.inner())

    def _pipeline(self, stages: list[Node], streams: _Streams) -> Command | None:
        last, stdin = streams.upstream, streams.stdin
        stages = [stage for stage in stages if stage.type != "comment"]
        # The grammar takes all of `cd dist && make 2>&1` for the first stage of a pipeline that follows it.
        with self._branch(may_stay=stages[0].type == "command"):
            for stage in stages:
                is_last = stage == stages[-1]
                last = self._walk(
                    stage, replace(streams, stdin=stdin, upstream=last) if is_last else _Streams(stdin, last)
                )
                stdin = self._printed(last) if not is_last else None
                last = last or Command((), self._cwd, text_of(stage))
        return last

    def _printed(self, command: Command | None) -> str | None:
        text = printed_by(command, self._reader.workspace) if command else None
        self._reader.budget.spend(len(text or ""))
        return text

    def _list(self, node: Node, streams: _Streams) -> Command | None:
        """The grammar hangs a redirect on the whole list before it, though it belongs to the last command."""
        steps = _steps(node)
        has_or = b"||" in (node.text or b"")

        def run(place: int) -> Command | None:
            step, redirects = steps[place]
            # What is piped into a list reaches its first command, and any other if the list is a group's.
            given = replace(streams.inner(), more_words=list(streams.more_words) if place == len(steps) - 1 else [])
            if not redirects:
                return self._walk(step, given)
            return self._in_each_case(
                redirects,
                lambda: self._redirected(step, redirects, replace(given.inner(), more_words=list(given.more_words))),
            )

        last = run(0)
        # After `mkdir out && cd out` the shell is taken to be there: only a test or an `||` leaves that in doubt.
        stays = not _leaves(node)
        with self._branch(stays and any(_TEST.match(step.text or b"") for step, _ in steps)):
            for place in range(1, len(steps)):
                operator = steps[place][0].prev_sibling if has_or and stays else None
                with self._branch(operator is not None and operator.type == "||") if has_or else nullcontext():
                    last = run(place)
        return last

    def _redirected(self, body: Node, redirects: list[Node], streams: _Streams) -> Command | None:
        following = [rest for redirect in redirects for rest in self._redirect(redirect, streams)]
        bare = body.type == "redirected_statement"
        last = self._run([], text_of(body), {}, streams) if bare else self._walk(body, streams)
        for rest in following:
            piped = text_of(rest).startswith("|")
            upstream = (last or Command((), self._cwd, text_of(body))) if piped else None
            last = self._walk(rest, _Streams(self._printed(last) if piped else None, upstream))
        return last

    def _redirect(self, node: Node, streams: _Streams) -> list[Node]:
        """Notes the redirect, and returns the commands that the grammar nests in a heredoc's first line."""
        if node.type == "herestring_redirect":
            streams.stdin = self._words.value(node.named_children[-1])
        elif node.type == "heredoc_redirect":
            return self._heredoc(node, streams)
        elif places := node.children_by_field_name("destination"):
            operator, target = (
                next(child.type for child in node.children if not child.is_named),
                self._words.value(places[0]),
            )
            streams.more_words += [word for place in places[1:] for word in self._words.split(place)]
            if operator == "<":
                streams.upstream = Command(("cat", target), self._cwd, f"cat {target}", place=self._caller.place)
                streams.stdin = self._printed(streams.upstream)
            elif ">" in operator and not (operator.endswith("&") and target.isdigit()):
                streams.outputs.append(_Output(target, ">>" in operator))
        return []

    def _heredoc(self, node: Node, streams: _Streams) -> list[Node]:
        following, quoted, arguments = [], False, set(node.children_by_field_name("argument"))
        for child in node.named_children:
            if child.type == "heredoc_start":
                quoted = bool(re.search(r"['\"\\]", text_of(child)))
            elif child.type == "heredoc_body":
                streams.stdin = text_of(child) if quoted else self._words.value(child)
            elif child.type in _REDIRECTS:
                self._redirect(child, streams)
            elif child in arguments:
                streams.more_words += self._words.split(child)
            elif child.type != "heredoc_end":
                following.append(child)
        return following

    def _command(self, node: Node, streams: _Streams) -> Command:
        words: list[str] = []
        assigned: dict[str, str] = {}
        redirected_at = {child.start_byte for child in node.children if child.type in _REDIRECTS}
        for child in node.named_children:
            if child.type == "variable_assignment":
                assigned |= self._assignment(child)
            elif child.type in _REDIRECTS:
                self._redirect(child, streams)
            elif child.type == "subshell":
                self._walk(child, streams.inner())
            elif child.type != "comment" and not (child.type == "number" and child.end_byte in redirected_at):
                words += self._words.split(child.children[0] if child.type == "command_name" else child)
                check(len(words), MAX_WORDS, "words in one command")
        name = node.child_by_field_name("name")
        if name and text_of(name) in _RESERVED:
            self._unparsed(text_of(node))
        return self._run(words + streams.more_words, self._filled_in(text_of(node)), assigned, streams)

    def _filled_in(self, text: str) -> str:
        """The command as written, with short known variables replaced so that its real target shows."""

        def value(variable: re.Match[str]) -> str:
            name = variable[1] or (variable[2] if variable[3] else "")
            known = self._words.variable(name) if name.strip("@*") else None
            is_hidden = known is None or UNKNOWN in known or len(known) > 80 or variable[0] == "$HOME"
            return variable[0] if is_hidden else str(known)

        self._reader.budget.spend(len(text))
        return _VARIABLE.sub(value, text)

    def _run(self, words: list[str], text: str, assigned: dict[str, str], streams: _Streams) -> Command:
        has_input = streams.stdin is not None or streams.upstream is not None
        source = streams if has_input else self._own_input or streams
        if words == ["exec"] and has_input:
            self._own_input = streams
        command = Command(tuple(words), self._cwd, text, source.stdin, source.upstream, self._caller.place, assigned)
        own = command
        while own.words[:1] in (("time",), ("builtin",), ("coproc",)) or own.words[:2] == ("command", "cd"):
            own = own.running(own.after_options())
        name = own.words[0] if own.words else ""
        if self._scope.values(function_key(name)):
            with self._scope.holding(assigned):
                self._call(name, own.arguments, streams)
            # The definition may be out of force by now, which would leave the program of that name.
            self._effects += self._reader.command(command) if self._reader.knows(name) else []
            return Command((), command.cwd, text)
        if words and not (name and builtins.apply(own, self._scope, self._reader.workspace)):
            self._in_other_folders(command, self._reader.command)
            self._effects += self._reader.command(command)
        if name == "trap":
            self._traps.append(command)
        for output in streams.outputs:
            self._write(command, output)
        return command

    def _in_other_folders(self, command: Command, read: Callable[[Command], list[Effect]]) -> None:
        """What would be lost if a conditional `cd` had not been taken."""
        start = len(self._reader.steps)
        for folder in builtins.folders(self._scope)[1:_MAX_FOLDERS]:
            with self._scope.apart():
                self._effects += [one for one in read(replace(command, cwd=folder)) if one.risk is Risk.SEVERE]
        del self._reader.steps[start:]

    def _write(self, command: Command, output: _Output) -> None:
        content = self._printed(command) if not output.target.startswith("/dev/") else None
        self._reader.steps.append(Redirected(command, output.target, content, output.appends))
        write = partial(writes.redirected, output.target, content, output.appends, workspace=self._reader.workspace)
        self._in_other_folders(command, write)
        self._effects += write(command)
        output.appends = True  # the later commands of a group add to the file


def _leaves(node: Node) -> bool:
    """As in `test -d out && cd out || exit`, where the script goes on only if the `cd` was taken."""
    return bool(_LEAVES.search(node.text or b""))


def _steps(node: Node) -> list[tuple[Node, list[Node]]]:
    """The commands of `a && b > c && d`, each with its redirects. A long list nests deeper than Python's stack."""
    steps: list[tuple[Node, list[Node]]] = []
    waiting: list[tuple[Node, list[Node]]] = [(node, [])]
    while waiting:
        node, redirects = waiting.pop()
        if node.type == "list":
            *earlier, last = (child for child in node.named_children if child.type != "comment")
            waiting += [(last, redirects), *((child, []) for child in reversed(earlier))]
        elif node.type == "redirected_statement":
            redirects = [*(child for child in node.named_children if child.type in _REDIRECTS), *redirects]
            body = node.child_by_field_name("body")
            (waiting if body else steps).append((body or node, redirects))
        else:
            steps.append((node, redirects))
    return steps
