"""A team's principles, from `cp-corpus.json` or a Markdown list."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wince import mistakes
from wince.config.keys import Config
from wince.effects.workspace import MAX_FILE_BYTES, read_bytes
from wince.storage import WinceError, decode, stays_inside, well_formed

_USUAL = ("cp-corpus.json", "PRINCIPLES.md")
_HIDDEN = re.compile(
    r"\A---\n.*?\n---\n|^[ \t]*(```|~~~).*?(^[ \t]*\1|\Z)|<!--(?:(?!<!--).)*?-->", re.DOTALL | re.MULTILINE
)
_NOISE = re.compile(r"\x1b\[[\d;]*m|\0")
_ITEM = re.compile(r"( *)(?:[-*+•–]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?(\S.*)")
_ID = re.compile(r"\[?([A-Za-z]{1,12}[-_]?\d[\w.-]*?|[a-z]+(?:[-_][a-z]+)+)(?:\]|(?= \()|[:.)]| [-–—]):?\s+(?=\S)")
_SEVERITY = re.compile(r"(?i)(?:[\[(](?:must|should)[\])]:?|(?:must|should):)\s+")
_GOVERNS = re.compile(
    r"(?i)(?:(?:we|you) )?(never|do not|don.?ts?|avoid|(?:must|should) not|forbidden|banned|not allowed)\W*"
)


@dataclass(frozen=True)
class Principle:
    id: str
    statement: str


def places(project: Path, home: Path, config: Config) -> list[Path]:
    """Where the corpus may be. The first that exists counts."""
    named = config.principles or config.environment.get("CP_CORPUS_PATH", "")
    names = [re.sub(r"^~(?=/)", lambda _: str(home), named.replace("\0", ""))] if named else _USUAL
    # A link that nobody named is left unresolved, for `load` to refuse.
    return [
        Path(os.path.realpath(path)) if named or stays_inside(path, project) else path
        for path in (project / name for name in names)
    ]


def load(candidates: list[Path]) -> tuple[Path, list[Principle]]:
    if not (path := next(filter(os.path.exists, candidates), None)):
        raise WinceError(
            f"the corpus of principles is missing: there is no {' or '.join(map(str, candidates))}. "
            "Write one, or name yours in `principles`"
        )
    if path.is_symlink():
        raise WinceError(f"{path} is a link that leaves the project. If you trust it, name it in your `principles`")
    content = read_bytes(path)
    try:
        if content is None or len(content) > MAX_FILE_BYTES:
            raise ValueError("it is not a readable file of under 1 MB")
        text = _NOISE.sub("", decode(content)).strip()
        is_json = path.suffix.lower() == ".json" or re.match(r'\{|\[\s*["{]', text)
        principles = list(_of_json(json.loads(text, strict=False)) if text and is_json else _of_markdown(text))
    except (ValueError, RecursionError) as error:
        raise WinceError(
            f"the corpus of principles in {path} cannot be read ({mistakes.in_json(error)}). Mend it"
        ) from None
    if not principles:
        remedy = 'Give each an `id` and a `statement` in "cps"' if is_json else 'Write each as a list item, after "- "'
        raise WinceError(f"the corpus in {path} holds no principles. {remedy}")
    return path, principles


def _lowered(value: Any) -> dict[str, Any]:
    return {key.strip().lower(): item for key, item in value.items()} if isinstance(value, dict) else {}


def _of_json(corpus: Any) -> Iterator[Principle]:
    entries = corpus if isinstance(corpus, list) else _lowered(corpus).get("cps", _lowered(corpus).get("principles"))
    if not isinstance(entries, list):
        raise ValueError('it has no list named "cps"')
    for number, entry in enumerate(entries, 1):
        fields = _lowered(entry)
        statement = entry if isinstance(entry, str) else fields.get("statement", fields.get("text"))
        if not isinstance(statement, str) or not statement.strip():
            raise ValueError(f'entry {number} has no "statement"')
        yield Principle(_tidy(str(fields.get("id") or number)), _tidy(statement))


def _tidy(text: str) -> str:
    return " ".join(well_formed(_NOISE.sub("", text)).split())


def _of_markdown(text: str) -> Iterator[Principle]:
    for number, (lead_in, item) in enumerate(_items(text), 1):
        item = _SEVERITY.sub("", item, 1) if _SEVERITY.match(item) else item
        named = _ID.match(item)
        words = item[named.end() :] if named else item
        words = _SEVERITY.sub("", words, 1) if _SEVERITY.match(words) else words
        is_whole = not lead_in or re.match(r"(?i)never|no |do not|don.t|avoid", words)
        yield Principle(named[1] if named else str(number), words if is_whole else f"{lead_in}: {words}")


def _items(text: str) -> list[tuple[str, str]]:
    """Each with its lead-in: a heading such as "Never", or an outer item that ends in a colon."""
    items: list[tuple[str, str]] = []
    heading, outer, is_open = "", ("", 0), False
    for line in _HIDDEN.sub("", text).replace("**", "").replace("\xa0", " ").expandtabs(4).splitlines():
        if (item := _ITEM.fullmatch(line)) and re.search(r"\w", item[2]):
            indent, words = len(item[1]), _tidy(item[2])
            outer = outer if indent > outer[1] else ("", 0)
            if outer[0] and items[-1:] == [(heading, f"{outer[0]}:")]:
                items.pop()
            items.append((outer[0] or heading, words))
            outer, is_open = (words[:-1], indent) if words.endswith(":") else outer, True
        elif not re.search(r"\w", line):
            is_open = False
        elif is_open and not line.lstrip().startswith("#") and (line[0] == " " or not line.rstrip().endswith(":")):
            items[-1] = items[-1][0], f"{items[-1][1]} {_tidy(line)}"
        elif line[0] != " " or line.lstrip().startswith("#"):
            governs = _GOVERNS.fullmatch(line.strip("# "))
            heading, is_open = re.sub(r"(?i)don.?ts", "Never", governs[1]) if governs else "", False
    return items
