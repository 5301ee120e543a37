"""The lines that an edit removes and adds, and a snippet short enough for the model."""

import re
from collections import Counter
from functools import cached_property
from itertools import takewhile
from os.path import commonprefix

from wince.effects.effect import one_line
from wince.redact import fragments

COMMENT = re.compile(r"(#(?![\[!]|include|define|if|pragma)|//|/\*|\* |\*/|-- |! |;; |% |<!--|\"\"\")")
_MAX_LINE = 400
_SIDE, _WHOLE, _CONTEXT = 70, 130, 28
_WORDS = re.compile(r"\s+|\w+(?:[.-]\d+)*|.")
_WORD = re.compile(r"\w")
_MOST_FOR_A_DETAIL = 50
_LABEL_LINES = 5


class Change:
    def __init__(self, before: str, after: str) -> None:
        self.before, self.after = before, after
        self._old, self._new = _lines(before), _lines(after)
        self.removed, self.added = _only_in(self._old, self._new), _only_in(self._new, self._old)
        fragments.note(*_with_lines_around(before, after))

    @cached_property
    def drops_most(self) -> bool:
        """Repeated lines count once, so that removing duplicates loses nothing."""
        distinct = set(self._old)
        return len(distinct - set(self._new)) * 2 > len(distinct)

    @property
    def guts_file(self) -> bool:
        return len(self._old) >= 20 and len(self._new) * 5 <= len(self._old)

    @property
    def section(self) -> str:
        """The Markdown heading that the first change stands under."""
        above = self._new[: _in_common(self._old, self._new)]
        is_new_section = any(line.startswith("#") for line in self.added[:1])
        return "" if is_new_section else next((line.lstrip("# ") for line in reversed(above) if line[:2] == "##"), "")

    def snippet(self, telling: list[str]) -> str:
        """The `telling` lines come first, then code, then comments."""

        def joined(lines: list[str]) -> str:
            return " ".join(sorted(lines, key=lambda line: (line not in telling, bool(COMMENT.match(line))))[:12])

        old, new = joined(self.removed), joined(self.added)
        if old and new and (detail := _detail(old, new)):
            return detail
        if not old or not new:
            return f"{'add' if new else 'remove'} `{one_line(new or old, _WHOLE)}`" if new or old else ""
        start = max(0, len(commonprefix([old, new])) - _CONTEXT)
        start = old.rfind(" ", 0, start + 1) + 1 if start else 0
        end = max(0, len(commonprefix([old[start:][::-1], new[start:][::-1]])) - _CONTEXT // 2)
        old, new = (one_line(text[start : len(text) - end], limit) for text, limit in ((old, _SIDE), (new, _WHOLE)))
        return f"`{old}` becomes `{one_line(new, max(_SIDE, _WHOLE - len(old)))}`"


def _with_lines_around(before: str, after: str) -> list[str]:
    """The part of each text that differs, and enough above it to hold a secret's label."""
    old, new = before.split("\n"), after.split("\n")
    start = _in_common(old, new)
    end = _in_common(old[start:][::-1], new[start:][::-1])
    return ["\n".join(lines[max(0, start - _LABEL_LINES) : len(lines) - end]) for lines in (new, old)]


def _detail(old: str, new: str) -> str:
    """A small change within a line, spelt out: the model is poor at spotting how two long texts differ."""
    was, now = _WORDS.findall(old), _WORDS.findall(new)
    start = _in_common(was, now)
    end = _in_common(was[start:][::-1], now[start:][::-1])
    gone, come = ("".join(words[start : len(words) - end]).strip() for words in (was, now))
    before, after = "".join(was[:start]), "".join(was[len(was) - end :])
    if not (gone or come) or max(len(gone), len(come)) > min(_MOST_FOR_A_DETAIL, 2 * len(before + after)):
        return ""
    if not re.search(r"\w", before + after):
        return ""
    shown = "".join(now[start : len(now) - end] if come else was[start : len(was) - end])
    line = f"{before[-2 * _CONTEXT :]}{shown}{after[:_CONTEXT]}".strip()
    if gone and come:
        return f"write `{come}` in place of `{gone}` in `{line}`"
    return f"put `{come}` into `{line}`" if come else f"take `{gone}` out of `{line}`"


def _in_common(one: list[str], other: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def _lines(text: str) -> list[str]:
    return [" ".join(line[:_MAX_LINE].split()) for line in filter(_WORD.search, text.splitlines())]


def _only_in(lines: list[str], others: list[str]) -> list[str]:
    spare, only = Counter(others), []
    for line in lines:
        spare[line] -= 1
        if spare[line] < 0:
            only.append(line)
    return only
