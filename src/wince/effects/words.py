"""Turns the shell's words into values, as far as that can be done without running anything."""

import re
from collections.abc import Callable

from tree_sitter import Node

from wince.effects.budget import MAX_CHARACTERS, MAX_WORDS, Budget, check
from wince.effects.command import UNKNOWN
from wince.effects.parsing import text_of
from wince.effects.scope import BREAK, Scope

_BRACES = re.compile(rf"\{{([^{{}}\s,{BREAK}]*+,[^{{}}\s{BREAK}]*+)\}}")
_VARIABLE = re.compile(r"\$\{?(\w+|[@*])(?:\[([@*]|\d{1,6})\])?(?:(:?[-=?])(.*))?", re.DOTALL)
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_EXPANSIONS = ("simple_expansion", "expansion", "arithmetic_expansion", *_SUBSTITUTIONS)
_OPENING = re.compile(rb"\\.|`(?:\\.|[^`\\])*+`|\$\((?!\()", re.DOTALL)
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U0000[0-9a-fA-F]{4}|[0-7]{1,3}|[ntr\\'\"])")
_NO_ITEMS = "\ue002"


class Words:
    def __init__(
        self,
        scope: Scope,
        budget: Budget,
        substitute: Callable[[Node], str | None],
        substitute_text: Callable[[bytes], int],
    ) -> None:
        """`substitute_text` gets text that starts with a substitution, and returns the length of that."""
        self._scope, self._budget = scope, budget
        self._substitute, self._substitute_text = substitute, substitute_text

    def split(self, node: Node) -> list[str]:
        """The arguments that one word becomes."""
        words: list[str] = []
        waiting = [self._expanded(node, splits=True)]
        has_braces = node.type == "word" or any(
            part.type == "word" and b"{" in (part.text or b"") for part in node.children
        )
        while waiting:
            word = waiting.pop()
            if has_braces and (braces := _BRACES.search(word)):
                options = braces[1].split(",")
                self._budget.spend(len(word) * len(options))
                waiting += [word[: braces.start()] + option + word[braces.end() :] for option in reversed(options)]
            elif word != _NO_ITEMS:
                fields = word.replace(_NO_ITEMS, "").split(BREAK)
                words += fields if node.type in ("string", "raw_string") else filter(None, fields)
            check(len(words) + len(waiting), MAX_WORDS, "words in one command")
        return words

    def value(self, node: Node) -> str:
        """The word as one text. Only an array keeps its items apart."""
        if node.type == "array":
            return BREAK.join(
                word for item in node.named_children if item.type != "comment" for word in self.split(item)
            )
        return self._expanded(node, splits=False).replace(BREAK, " ").replace(_NO_ITEMS, "")

    def _expanded(self, node: Node, splits: bool) -> str:
        text = text_of(node)
        self._budget.spend(len(text))
        match node.type:
            case "raw_string":
                return text[1:-1]
            case "ansi_c_string":
                return unescape(text[2:-1])
            case "string":
                return self._interpolated(node, '"')[1:-1]
            case "heredoc_body":
                return self._interpolated(node, "")
            case "concatenation" | "command_name" | "translated_string":
                parts = [part for part in node.children if not _is_translation_mark(part)]
                return "".join(self._expanded(part, splits) for part in parts)
            case kind if kind in _EXPANSIONS:
                value = self._expansion(node, text.strip())
                self._budget.spend(len(value))
                check(len(value), 4 * MAX_CHARACTERS, "characters in one value")
                return re.sub(r"[ \t\n]+", BREAK, value) if splits and UNKNOWN not in value else value
        if node.named_child_count or "`" in text or "$(" in text:
            self._run_within(node)
        if text == "~" or text.startswith("~/"):
            text = (self._scope.get("HOME") or "~") + text[1:]
        return re.sub(r"\\(.)", lambda escape: escape[1].strip("\n"), text, flags=re.DOTALL)

    def _expansion(self, node: Node, text: str) -> str:
        if node.type in _SUBSTITUTIONS:
            output = self._substitute(node)
            return UNKNOWN + text if output is None else output.strip()
        if "(" in text or "`" in text:
            self._run_within(node)
        parts = _VARIABLE.fullmatch(text[:-1] if text.startswith("${") else text)
        if not parts:
            return UNKNOWN + text
        name, index, operator, default = parts.groups()
        value = self.variable(name, index)
        if operator and operator[-1] != "?" and (value is None or (not value and operator[0] == ":")):
            value = None if re.search(r"[$`]", default) else default.strip("\"'")
            if operator[-1] == "=":
                self._scope.set(name, UNKNOWN + text if value is None else value)
        return UNKNOWN + text if value is None else value

    def variable(self, name: str, index: str | None = None) -> str | None:
        if name in ("@", "*"):
            name, index = "@", name
        elif name.isdecimal() and len(name) < 6 and int(name):
            name, index = "@", str(int(name) - 1)
        if (value := self._scope.get(name)) is None:
            return None
        if index in ("@", "*"):
            return value.replace(BREAK, " ") if index == "*" else value or _NO_ITEMS
        items = value.split(BREAK) if value or name != "@" else []
        return items[int(index or 0)] if int(index or 0) < len(items) else None

    def _interpolated(self, node: Node, quote: str) -> str:
        """The text of a quoted string or a heredoc, with its expansions filled in."""
        source, pieces, position = node.text or b"", [], 0
        for child in node.named_children:
            raw = child.text or b""
            start = child.start_byte - node.start_byte + len(raw) - len(raw.lstrip())
            if child.type in _EXPANSIONS and self._run_overlooked(source, position, start) <= start:
                pieces += [_unquote(source[position:start], quote), self._expanded(child, splits=False)]
                position = child.end_byte - node.start_byte
        self._run_overlooked(source, position, len(source))
        return "".join([*pieces, _unquote(source[position:], quote)])

    def _run_within(self, node: Node) -> None:
        """Finds the substitutions in a word whose value is of no interest."""
        if not node.named_children:
            self._run_overlooked(node.text or b"", 0, node.end_byte - node.start_byte)
        for child in node.named_children:
            self._expanded(child, splits=False)

    def _run_overlooked(self, source: bytes, position: int, end: int) -> int:
        """The grammar leaves some substitutions as text, in heredocs and patterns. Returns where the last one ends."""
        while position < end and (opening := _OPENING.search(source, position, end)):
            position = opening.end()
            if opening[0].startswith(b"`"):
                self._substitute_text(opening[0])
            elif opening[0] == b"$(":
                position = opening.start() + self._substitute_text(source[opening.start() :])
        return position


def _is_translation_mark(node: Node) -> bool:
    """The grammar parts the dollar of `$"text"` from its string."""
    following = node.next_sibling if node.type == "$" else None
    return following is not None and following.type == "string" and following.start_byte == node.end_byte


def _unquote(piece: bytes, quote: str) -> str:
    return re.sub(rf"\\([{quote}$`\\\n])", lambda escape: escape[1].strip("\n"), piece.decode("utf-8", "replace"))


def unescape(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        if code[0] not in "xuU01234567":
            return {"n": "\n", "t": "\t", "r": "\r"}.get(code, code)
        return chr(int(code, 8) if code.isdigit() else int(code[1:], 16)).encode(errors="replace").decode()

    return _ESCAPE.sub(character, text)
