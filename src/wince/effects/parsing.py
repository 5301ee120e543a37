"""Parses shell, and respells what the grammar rejects or misreads."""

import re

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from wince.effects.budget import MAX_COMMANDS, MAX_NESTING, Budget, check

_BASH = Language(tree_sitter_bash.language())
# Valid shell that the grammar rejects, each with a spelling that it accepts.
_RESPELLINGS = (
    (re.compile(r"(<<-?\s*+(['\"]?)\w++\2)((?:\s*+\d?>[>&]?\s*+[^\s;|&]++){0,9})\s*+;"), r"\1\3 &&"),
    (re.compile(r"(<<-?\s*+(['\"]?)\w++\2)((?: ++\d?>[>&]? *+[^\s;|&]++){1,9})(?= *+\|)"), r"\3 \1"),
    (re.compile(r"(?<=[^\s\\$])\$(?=[|/ ]|$)"), r"\\$"),
    (re.compile(r"\\\s*+\Z"), ""),
)
# The grammar takes a compound command after these for plain words.
_LEAD_IN = re.compile(
    rb"(?<![\w-])(?:time(?:[ \t]++-p)?|coproc(?:[ \t]++\w++)??|!)"
    rb"(?=[ \t]++(?:\(|(?:[{!]|if|for|while|until|case|select|time|function)\s|\w++ ?\(\)))"
)
# It also parts a word at a continued line, and loses the line break before a backslash.
_CONTINUED = re.compile(rb"(?<=[^\s\\])\\\n(?=\S)")
_ESCAPED_START = re.compile(rb"(?<=[^\\]\n)(?=\\)")
_SURELY_QUICK, _PIECE = 2_000, 1_024
_PIPE, _TABLE_ROW = re.compile(rb"(?<!\|)\|(?!\|)"), re.compile(rb"(?<=[^\\]\n)[ \t]*+\|.*")
_TEXT = ("raw_string", "ansi_c_string", "string", "string_content", "heredoc_body", "heredoc_content", "comment")


def text_of(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def as_written(text: str) -> Node:
    """With no respelling and no budget, for a caller that limits the length and needs only a rough reading."""
    return Parser(_BASH).parse(text.encode("utf-8", "replace")).root_node


def parse(text: str, budget: Budget) -> Node:
    root = _parse(text, budget)
    for pattern, spelling in _RESPELLINGS if root.has_error else ():
        text, changes = pattern.subn(spelling, text)
        if changes and not (mended := _parse(text, budget)).has_error:
            return mended
    return root


def _parse(text: str, budget: Budget) -> Node:
    source = text.encode("utf-8", "replace") + b"\n"
    for _ in range(MAX_NESTING):
        root = tree_of(source, budget)
        if (plainer := _plainer(source, root, budget)) == source:
            break
        source = plainer
    return root


def tree_of(source: bytes, budget: Budget) -> Node:
    budget.spend(len(source))
    if len(source) > _SURELY_QUICK:
        # A long pipeline that ends in an error takes the parser quadratic memory.
        check(len(_PIPE.findall(_TABLE_ROW.sub(b"", source))), MAX_COMMANDS, "pipes")
        # Broken text can take it quadratic time. Only a parse that is fed in pieces can be cut short.
        Parser(_BASH).parse(lambda start, _: b"" if budget.is_late else source[start : start + _PIECE])
        budget.spend()
    return Parser(_BASH).parse(source).root_node


def _plainer(source: bytes, root: Node, budget: Budget) -> bytes:
    def node_at(found: re.Match[bytes]) -> Node:
        budget.spend()
        return root.descendant_for_byte_range(found.start(), found.start() + 1) or root

    def without_lead_in(found: re.Match[bytes]) -> bytes:
        node = node_at(found)
        leads = node.parent is not None and node.parent.type in ("command_name", "negated_command")
        return b"" if leads else found[0]

    for pattern, respelt in (
        (_ESCAPED_START, lambda found: b"" if node_at(found).type in _TEXT else b" "),
        (_CONTINUED, lambda found: found[0] if node_at(found).type in _TEXT else b""),
        (_LEAD_IN, without_lead_in),
    ):
        if (plainer := pattern.sub(respelt, source)) != source:
            return plainer
    return source
