"""Turns the shell's words into values, as far as that can be done without running anything."""

import codecs
import re
from collections.abc import Callable, Mapping

from tree_sitter import Node

from wince.effects.command import UNKNOWN

_MAX_ALTERNATIVES = 64
_MAX_VALUE = 200_000
_BRACES = re.compile(r"\{([^{}\s]*,[^{}\s]*)\}")
_VARIABLE = re.compile(r"\$\{?(\w+|[@*])(?:\[[@*]\])?(?:(:?[-=?])(.*))?\}?", re.DOTALL)
_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution", "process_substitution", "arithmetic_expansion")


def text_of(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


class Words:
    def __init__(self, variables: Mapping[str, str], substitute: Callable[[Node], str | None]) -> None:
        self._variables, self._substitute = variables, substitute

    def split(self, node: Node) -> list[str]:
        """The arguments that one word becomes."""
        value = self.value(node)
        if node.type in _EXPANSIONS or re.fullmatch(r'"\$(@|\{\w+\[@\]\}|\{@\})"', text_of(node)):
            return [value] if UNKNOWN in value else value.split()
        words = [value]
        if node.type in ("word", "concatenation"):
            while len(words) < _MAX_ALTERNATIVES and (braces := _BRACES.search(words[0])):
                words = [word.replace(braces[0], option, 1) for word in words for option in braces[1].split(",")]
        return words

    def value(self, node: Node) -> str:
        text = text_of(node)
        match node.type:
            case "raw_string":
                return text[1:-1]
            case "ansi_c_string":
                return unescape(text[2:-1])
            case "string":
                return self.interpolate(node)[1:-1]
            case "concatenation" | "command_name" | "translated_string":
                return "".join(self.value(child) for child in node.children)
            case "array":
                return " ".join(self.value(child) for child in node.named_children)
            case "simple_expansion" | "expansion":
                return self._variable(text.strip())
            case "command_substitution" | "process_substitution":
                output = self._substitute(node)
                return UNKNOWN + text if output is None else output.strip()
            case "arithmetic_expansion":
                self.interpolate(node)
                return UNKNOWN + text
        if text == "~" or text.startswith("~/"):
            text = self._variables.get("HOME", "~") + text[1:]
        return re.sub(r"\\(.)", lambda escape: escape[1].strip("\n"), text, flags=re.DOTALL)

    def interpolate(self, node: Node) -> str:
        """The text of a quoted string or a heredoc, with its expansions filled in."""
        source, pieces, position = node.text or b"", [], 0
        for child in node.named_children:
            if child.type in _EXPANSIONS:
                raw = child.text or b""
                start = child.start_byte - node.start_byte + len(raw) - len(raw.lstrip())
                pieces += [_unquote(source[position:start]), self.value(child)]
                position = child.end_byte - node.start_byte
        value = "".join([*pieces, _unquote(source[position:])])
        # Doubling a variable line after line would otherwise fill the memory.
        return value if len(value) <= max(_MAX_VALUE, len(source)) else f'"{UNKNOWN}…"'

    def _variable(self, text: str) -> str:
        parts = _VARIABLE.fullmatch(text[:-1] if text.startswith("${") else text)
        if parts and parts[1] in self._variables and len(self._variables[parts[1]]) <= _MAX_VALUE:
            return self._variables[parts[1]]
        if parts and parts[2] and parts[2][-1] != "?" and "$" not in parts[3]:
            return parts[3].strip("\"'")
        return UNKNOWN + text


def _unquote(piece: bytes) -> str:
    return re.sub(r'\\(["$`\\\n])', lambda escape: escape[1].strip("\n"), piece.decode("utf-8", "replace"))


def unescape(text: str) -> str:
    known = r"\\(x[0-9a-fA-F]{2}|[0-3][0-7]{2}|[ntr\\'\"])"
    return re.sub(known, lambda escape: codecs.decode(escape[0], "unicode_escape"), text)
