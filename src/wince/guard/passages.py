"""Cuts what a person wrote into passages of a few sentences, leaving out pasted logs and code.

A passage rather than a sentence is the unit, because "The tests are right. Leave them." means nothing in halves.
"""

import re
from collections.abc import Iterator

from wince.redact import redact

MAX_WIDTH = 230
_MAX_TEXT = 60_000
_FENCED = re.compile(r"^[ \t]*(```|~~~)[^\n`]*\n.*?(^[ \t]*\1|\Z)|<!--(?:(?!<!--).)*?-->", re.DOTALL | re.MULTILINE)
_HOST_BLOCK = re.compile(r"<(system-reminder|task-notification|[\w-]*std(?:out|err)|ide_\w+)>.*?(</\1>|\Z)", re.DOTALL)
_AS_TYPED = str.maketrans("“”‘’", "\"\"''", "\0\ufeff\u200b\xad")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_PASTED = re.compile(
    r"""\s*(?:[>|$❯⎿⏺│├└─✓✗✘]|@@|//|\[?\d{4}-\d\d-\d\d[ T]\d|\[?\d\d:\d\d:\d\d
    |at\ \S+\ ?\(|File\ ".*",\ line|Traceback\ \(
    |\[?(?:ERROR|WARN|INFO|DEBUG|FATAL|FAIL|PASS)(?:ED|ING)?\b|npm\ (?:ERR|WARN)|(?:hint|fatal|error|remote|warning):
    |\S+\.\w+:\d+(?::\d+)?:|\w*(?:Error|Exception):|[-+=]{3}|.*[{};]\s*$(?<![a-z]{3};))""",
    re.VERBOSE,
)
_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,2}[.)])\s+(?:\[[ x]\]\s+)?")
_HEADING = re.compile(r"\s*#{1,6}\s+|\s*\*\*[^*]+\*\*:?\s*$")
_GOVERNS_LIST = re.compile(r"(?i)\b(not|never|don.?ts?|no|avoid|forbidden|prohibited|banned|off.limits|out of scope)\b")
_FORBIDS = re.compile(r"(?i)\b(never|(do|must) not|don.t|forbidden|prohibited|off.limits)\b")
_QUOTATION = re.compile(r"^ {0,3}(?:> ?)++(?:\[!\w+\])?")
_WARNING = re.compile(r"^(?:WARNING|warning)\b")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。！？])")


def passages(text: str, most: int = _MAX_TEXT) -> list[str]:
    if len(text) > most:  # people put their own words before and after a paste
        text = f"{text[: most // 2]}\n{text[-most // 2 :]}"
    text = text.translate(_AS_TYPED)
    text = _FENCED.sub("\n", _HOST_BLOCK.sub("\n", _COLOUR.sub("", text)))
    text = redact(text)  # first, since a cut could part a secret from what gives it away
    found = [passage for block in _blocks(text) for passage in _packed(sentences(block))]
    return list(dict.fromkeys(found))


def written_rules(markdown: str) -> list[str]:
    """In a file of rules, a quotation, a warning or a row of a table is the author's emphasis and not a paste."""

    def plain(line: str) -> str:
        line = _WARNING.sub(lambda word: word[0].capitalize(), _QUOTATION.sub("", line))
        is_rule = line.lstrip().startswith("|") and _FORBIDS.search(line)
        return f"- {': '.join(cell.strip() for cell in line.split('|') if cell.strip())}" if is_rule else line

    return passages(text := "\n".join(map(plain, markdown.splitlines())), len(text))


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def width(text: str) -> int:
    """Roughly in proportion to tokens: an ideograph says as much as three letters."""
    return len(text) + 2 * sum(character > "\u2e7f" for character in text)


def _blocks(text: str) -> Iterator[str]:
    """Paragraphs and list items. An item keeps a lead-in such as "Never:"."""
    lines = text.strip().splitlines()
    block, lead_in = "", ""
    for line in lines:
        clean = " ".join(line.replace("**", "").split())
        pasted = len(lines) > 1 and bool(_PASTED.match(line[:400]))
        bullet, heading = _BULLET.match(clean), _HEADING.match(line) if len(lines) > 1 else None
        if pasted or bullet or heading or not clean:
            yield block
            block = ""
        if pasted or not clean:
            continue
        if bullet:
            block = lead_in + clean[bullet.end() :]
            continue
        if heading or not block or clean.endswith(":"):
            title = clean.lstrip("# ").rstrip(":")
            governs = (heading or clean.endswith(":")) and len(title) < 70 and _GOVERNS_LIST.search(title)
            lead_in = f"{title}: " if governs else ""
        if not heading or len(clean.split()) > 4:
            block = f"{block} {clean.lstrip('# ')}".strip()
    yield block


def _packed(pieces: list[str]) -> Iterator[str]:
    current = ""
    for piece in (part for sentence in pieces for part in _windows(sentence)):
        if current and width(current) + width(piece) >= MAX_WIDTH:
            yield current
            current = ""
        current = f"{current} {piece}".strip()
    if any(map(str.isalnum, current)):
        yield current


def _windows(sentence: str) -> Iterator[str]:
    """A run-on sentence in overlapping parts, so that no "don't" is parted from its verb in all of them."""
    size = MAX_WIDTH * len(sentence) // width(sentence)
    while len(sentence) > size:
        yield sentence[:size].rsplit(" ", 1)[0] if " " in sentence[size // 2 : size] else sentence[:size]
        space = sentence.find(" ", size * 2 // 3, size * 3 // 4)
        sentence = sentence[space + 1 if space > 0 else size * 2 // 3 :]
    yield sentence
