"""Walks a shell script's syntax tree and hands on each simple command, with its folder, input and redirects."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from wince.effects import writes
from wince.effects.command import UNKNOWN, Command, Reader, Redirected
from wince.effects.effect import Effect, unreadable
from wince.effects.output import printed_by
from wince.effects.words import Words, text_of

_BASH = Language(tree_sitter_bash.language())
_MAX_LOOP_VALUES = 24
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_HARM = re.compile(r"(?i)\b(rm +-\w*r\w*|reset --hard|git clean|push (-f|--force)|drop (table|database)|destroy)\b")
# Valid shell that the grammar rejects, each with a spelling that it accepts.
_RESPELLINGS = (
    (re.compile(r"(<<-?\s*(['\"]?)\w+\2)((?:\s*\d?>[>&]?\s*[^\s;|&]+)*)\s*;"), r"\1\3 &&"),
    (re.compile(r"(<<-?\s*(['\"]?)\w+\2)((?: +\d?>[>&]? *[^\s;|&]+)+)(?= *\|)"), r"\3 \1"),
    (re.compile(r"(?<=[^\s\\$])\$(?=[|/ ]|$)"), r"\\$"),
    (re.compile(r"\\\s*\Z"), ""),
)


def _parse(text: str) -> Node:
    root = Parser(_BASH).parse(text.encode("utf-8", "replace") + b"\n").root_node
    if root.has_error:
        for pattern, spelling in _RESPELLINGS:
            text = pattern.sub(spelling, text)
            mended = Parser(_BASH).parse(text.encode("utf-8", "replace") + b"\n").root_node
            if not mended.has_error:
                return mended
    return root


@dataclass
class _Streams:
    stdin: str | None = None
    upstream: Command | None = None
    outputs: list[tuple[str, bool]] = field(default_factory=list)
    """Files that are written, and whether they are appended to."""
    more_words: list[str] = field(default_factory=list)


class Script:
    """Every branch counts as taken: what might run is judged as if it would."""

    def __init__(self, reader: Reader, caller: Command, variables: dict[str, str]) -> None:
        self._reader, self._place, self._variables = reader, caller.place, variables
        self._cwd: Path | None = caller.cwd
        self._functions: dict[str, Node] = {}
        self._words = Words(variables, self._substitute)
        self._effects: list[Effect] = []

    def effects(self, text: str) -> list[Effect]:
        root = _parse(text)
        self._walk(root, _Streams())
        if root.has_error:
            broken = "\n".join(text_of(part) for part in root.children if part.has_error) or text
            harm = _HARM.search(broken)
            effect = unreadable("a command that Wince could not parse", broken)
            self._effects.append(replace(effect, loss=f"whatever `{harm[0]}` hits there" if harm else ""))
        return self._effects

    def _walk(self, node: Node, streams: _Streams) -> Command | None:
        """Returns the last command, whose output a pipe or a substitution receives."""
        match node.type:
            case "command":
                return self._command(node, streams)
            case "redirected_statement":
                return self._redirected(node, streams)
            case "pipeline":
                return self._pipeline(node.named_children, streams)
            case "list":
                # The grammar hangs a redirect on the whole list, though it belongs to the last command.
                for child in _flatten(node)[:-1]:
                    self._walk(child, _Streams())
                return self._walk(node.named_children[-1], streams)
            case "variable_assignment":
                self._variables.update([self._assignment(node)])
            case "function_definition":
                self._define(node)
            case "for_statement":
                self._loop(node)
            case "subshell" | "command_substitution" | "process_substitution":
                cwd = self._cwd
                last = self._children(node, streams)
                self._cwd = cwd
                return last
            case "comment" | "raw_string" | "word":
                pass
            case _:
                return self._children(node, streams)
        return None

    def _children(self, node: Node, streams: _Streams) -> Command | None:
        last = None
        for child in node.named_children:
            last = self._walk(child, replace(streams, outputs=list(streams.outputs), more_words=[]))
        return last

    def _substitute(self, node: Node) -> str | None:
        last = self._walk(node, _Streams())
        steps = [step for child in node.named_children for step in _flatten(child)]
        only_one_prints = all(text_of(step).startswith("cd ") for step in steps[:-1])
        return printed_by(last, self._reader.workspace) if last and only_one_prints else None

    def _assignment(self, node: Node) -> tuple[str, str]:
        value = node.child_by_field_name("value")
        return text_of(node.children[0]), self._words.value(value) if value else ""

    def _define(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name and body:
            self._functions[text_of(name)] = body
            if re.search(rf"{re.escape(text_of(name))}\s*\|\s*{re.escape(text_of(name))}\s*&", text_of(body)):
                self._effects.append(unreadable("a function that starts itself without end", text_of(node)))

    def _loop(self, node: Node) -> None:
        variable, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        values = [word for value in node.children_by_field_name("value") for word in self._words.split(value)]
        if variable and body:
            if not 0 < len(values) <= _MAX_LOOP_VALUES:
                values = [f"{UNKNOWN}${text_of(variable)}"]
            for value in values:
                self._variables[text_of(variable)] = value
                self._walk(body, _Streams())

    def _pipeline(self, stages: list[Node], streams: _Streams) -> Command | None:
        last, stdin = streams.upstream, streams.stdin
        for stage in stages:
            given = replace(streams, stdin=stdin, upstream=last) if stage == stages[-1] else _Streams(stdin, last)
            last = self._walk(stage, given)
            several = stage.type in ("subshell", "compound_statement", "for_statement", "while_statement")
            stdin = printed_by(last, self._reader.workspace) if last and not several else None
            last = last or Command((), self._cwd, text_of(stage))
        return last

    def _redirected(self, node: Node, streams: _Streams) -> Command | None:
        redirects = [child for child in node.named_children if child.type in _REDIRECTS]
        following = [rest for redirect in redirects for rest in self._redirect(redirect, streams)]
        body = node.child_by_field_name("body")
        last = self._walk(body, streams) if body else self._run([], text_of(node), {}, streams)
        for rest in following:
            piped = last is not None and text_of(rest).startswith("|")
            stdin = printed_by(last, self._reader.workspace) if last and piped else None
            last = self._walk(rest, _Streams(stdin, last if piped else None))
        return last

    def _redirect(self, node: Node, streams: _Streams) -> list[Node]:
        """Notes the redirect, and returns the commands that the grammar nests in a heredoc's first line."""
        if node.type == "herestring_redirect":
            streams.stdin = self._words.value(node.named_children[-1])
        elif node.type == "heredoc_redirect":
            return self._heredoc(node, streams)
        elif words := [self._words.value(word) for word in node.children_by_field_name("destination")]:
            operator = next(child.type for child in node.children if not child.is_named)
            streams.more_words += words[1:]
            if operator == "<":
                streams.upstream = Command(("cat", words[0]), self._cwd, f"cat {words[0]}", place=self._place)
                streams.stdin = printed_by(streams.upstream, self._reader.workspace)
            elif ">" in operator and not (operator.endswith("&") and words[0].isdigit()):
                streams.outputs.append((words[0], ">>" in operator))
        return []

    def _heredoc(self, node: Node, streams: _Streams) -> list[Node]:
        following, quoted = [], False
        for child in node.named_children:
            if child.type == "heredoc_start":
                quoted = bool(re.search(r"['\"\\]", text_of(child)))
            elif child.type == "heredoc_body":
                streams.stdin = text_of(child) if quoted else self._words.interpolate(child)
                # The grammar does not look for backticks in a heredoc, but the shell runs them.
                for inner in [] if quoted else re.findall(r"(?<!\\)`([^`\n]+)`", text_of(child)):
                    self._effects += self._reader.script(inner, Command((), self._cwd, inner, place=self._place))
            elif child.type in _REDIRECTS:
                self._redirect(child, streams)
            elif child in node.children_by_field_name("argument"):
                streams.more_words += self._words.split(child)
            elif child.type != "heredoc_end":
                following.append(child)
        return following

    def _command(self, node: Node, streams: _Streams) -> Command:
        words: list[str] = []
        assigned: dict[str, str] = {}
        for child in node.named_children:
            if child.type == "variable_assignment":
                assigned.update([self._assignment(child)])
            elif child.type in _REDIRECTS:
                self._redirect(child, streams)
            elif child.type == "subshell":
                self._walk(child, _Streams())
            elif child.type != "comment":
                words += self._words.split(child.children[0] if child.type == "command_name" else child)
        return self._run(words + streams.more_words, self._filled_in(text_of(node)), assigned, streams)

    def _filled_in(self, text: str) -> str:
        """The command as written, with short known variables replaced so that its real target shows."""

        def value(variable: re.Match[str]) -> str:
            known = self._variables.get(variable[1] or variable[2], UNKNOWN)
            return variable[0] if UNKNOWN in known or len(known) > 80 or variable[0] == "$HOME" else known

        return re.sub(r"\$(\w+)|\$\{(\w+)\}", value, text)

    def _run(self, words: list[str], text: str, assigned: dict[str, str], streams: _Streams) -> Command:
        variables = self._variables | assigned
        command = Command(tuple(words), self._cwd, text, streams.stdin, streams.upstream, self._place, variables)
        if words and words[0] in self._functions:
            body = self._functions.pop(words[0])  # taken out meanwhile, in case it calls itself
            self._variables.update(positional(command.arguments))
            self._walk(body, _Streams())
            self._functions[words[0]] = body
        elif command.name in ("cd", "pushd"):
            self._change_folder(command)
        elif command.name == "read":
            self._variables.update({name: f"{UNKNOWN}${name}" for name in command.operands()})
        elif command.name == "trap" and command.arguments[:1] and command.arguments[0] in self._functions:
            self._run([command.arguments[0]], text, {}, _Streams())
        elif words:
            self._effects += self._reader.command(command)
        for target, append in streams.outputs:
            content = printed_by(command, self._reader.workspace) if not target.startswith("/dev/") else None
            self._reader.steps.append(Redirected(command, target, content, append))
            self._effects += writes.redirected(target, content, append, command, self._reader.workspace)
        return command

    def _change_folder(self, command: Command) -> None:
        target = next(iter(command.operands()), "~")
        known = UNKNOWN not in target and target != "-"
        self._cwd = self._reader.workspace.locate(target, self._cwd, follow=True) if known else None
        self._variables["PWD"] = str(self._cwd) if self._cwd else f"{UNKNOWN}$PWD"


def positional(arguments: tuple[str, ...]) -> dict[str, str]:
    joined = " ".join(arguments)
    return {"@": joined, "*": joined} | {str(number): word for number, word in enumerate(arguments, 1)}


def _flatten(node: Node) -> list[Node]:
    """A long `a && b && c` nests to the left, deeper than Python's stack."""
    items: list[Node] = []
    while node.type == "list":
        items += reversed(node.named_children[1:])
        node = node.named_children[0]
    return [node, *reversed(items)]
