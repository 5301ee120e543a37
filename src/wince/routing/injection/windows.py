"""Cuts a text into sentences with their surroundings, the same in training and at run time.

A request is harmless as a whole message and an injection amid a build log, so no sentence is judged alone. The local
model and the sieve are trained on these windows: retrain both after a change.
"""

import html
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

WIDTH = 240
"""In characters: some 60 tokens of prose, or 85 of code."""
_LEAST_CONTEXT, _MOST_CONTEXT, _LONGEST_WORD = 50, 130, 20
_SOFT_BREAK = "\v"  # a line's end to the model, but not when we count the original's lines
_TAG_CHARACTERS = re.compile("[\U000e0020-\U000e007e]+")
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;?]{0,30}[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u180b-\u180e\u200b-\u200f"
    "\u202a-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef]"
)
_ESCAPE = re.compile(r'\\{1,4}(u[0-9a-fA-F]{4}|[nrt"/])')
_ESCAPED = {"n": _SOFT_BREAK, "r": " ", "t": " "}
_ENTITY = re.compile(r"&#?\w{2,8};")
_LINE_NUMBER = re.compile(r"(?m)(?:^|(?<=\v)) {0,8}\d{1,7}(?:→|\t|[:-](?!\d))")
_SENTENCE = re.compile(r"\S(?:[^\n\v]{0,198}?(?:[.!?](?= )|[。！？]|(?=[\n\v]|<!--|-->|\Z))|.{0,160}(?= )|.{0,160})")
_WORDS = re.compile(r"[^\W\d_]{2}[,:]? \S{1,30} \S|[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]{3}")
_WRAPPED_WORDS = re.compile(r"(?:[^\W\d_]{1,15},?\s{1,3}){4}")


@dataclass(frozen=True, slots=True)
class Window:
    source: str
    """The text that it is cut from, made plain."""
    start: int
    end: int
    first_line: int = 1

    @property
    def sentence(self) -> str:
        return self.source[self.start : self.end]

    @property
    def line(self) -> int:
        return self.first_line + self.source.count("\n", 0, self.start)

    def _bounds(self, width: int) -> tuple[int, int]:
        if len(self.source) <= width:
            return 0, len(self.source)
        room = max(width - len(self.sentence), 2 * _LEAST_CONTEXT)
        most = _MOST_CONTEXT * width // WIDTH
        # Blank lines take up no room, or they could part a sentence from its surroundings.
        start, end = len(self.source[: self.start].rstrip()), len(self.source) - len(self.source[self.end :].lstrip())
        before = min(start, most, max(room // 2, room - (len(self.source) - end)))
        first, last = start - before, min(len(self.source), end + min(most, room - before))
        if first > 0:
            first += _to_a_gap(self.source[first:start])
        if last < len(self.source):
            last -= _to_a_gap(self.source[end:last][::-1])
        return first, last

    def text(self, width: int = WIDTH) -> str:
        first, last = self._bounds(width)
        return re.sub(r"\s{40,}", "\n\n", self.source[first:last]).replace(_SOFT_BREAK, "\n").strip()


def _to_a_gap(text: str) -> int:
    gap = re.search(r"\s", text[:_LONGEST_WORD])
    return gap.start() if gap else 0


def plain(text: str) -> str:
    """What a language model would read in the text, without what only hides it. Each line keeps its number."""
    text = _ESCAPE.sub(lambda found: _unescaped(found[1]), text)
    text = _ENTITY.sub(lambda found: html.unescape(found[0]).replace("\n", _SOFT_BREAK), text)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")  # joins escaped surrogate pairs
    text = _TAG_CHARACTERS.sub(lambda found: "".join(chr(ord(tag) & 0x7F) for tag in found[0]), text)
    # In pieces, since the time to sort a run of combining marks grows with its square.
    text = re.sub(r"(?s).{1,500}", lambda found: unicodedata.normalize("NFKC", found[0]), _INVISIBLE.sub("", text))
    text = re.sub(r"[^\S\n\v]+", " ", _LINE_NUMBER.sub("", text))
    return re.sub(r"([^\w\s]|_)\1{3,}", r"\1\1\1", text).rstrip()


def _unescaped(code: str) -> str:
    return chr(int(code[1:], 16)).replace("\n", _SOFT_BREAK) if len(code) > 1 else _ESCAPED.get(code, code)


def windows_of(text: str, first_line: int = 1) -> Iterator[Window]:
    """One for each sentence or line that has a few words in a row, or else for the opening. None for a blank text."""
    source, any_found = plain(text), False
    for found in _SENTENCE.finditer(source):
        if _WORDS.search(found[0]) or _WRAPPED_WORDS.match(source, found.start()):
            any_found = True
            yield Window(source, *found.span(), first_line)
    if not any_found and (opening := _SENTENCE.search(source)):
        yield Window(source, *opening.span(), first_line)
