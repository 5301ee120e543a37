"""What the readers of all hosts' transcripts share."""

import io
import json
import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol

from wince.events import Action, CallProposed, Event, Origin

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Row = Mapping[str, Any]
_MAX_LINE = 32_000_000
_ZSTD = b"\x28\xb5\x2f\xfd"


@dataclass(frozen=True)
class OtherCall:
    """To a tool that Wince does not judge, such as the host's list of tasks."""

    origin: Origin
    call_id: str
    tool: str


@dataclass(frozen=True)
class Created:
    """The next call makes this file, whatever is there today."""

    origin: Origin
    path: str


Happening = Event | OtherCall | Created


@dataclass(frozen=True)
class Identity:
    """What one line tells about its file."""

    session: str = ""
    """A subagent gives its parent's."""
    cwd: str = ""
    agent: str = ""


class Reader(Protocol):
    def __init__(self, path: Path, origin: Origin) -> None: ...

    @staticmethod
    def identify(row: Row) -> Identity | None:
        """None unless only this host writes such a line."""

    def read(self, row: Row, number: int) -> list[Happening] | None:
        """None for a line that is not known."""

    def finish(self) -> list[Happening]:
        """Calls that were still waiting for their results."""


def rows(path: Path) -> Iterator[tuple[int, Row | None]]:
    """Each line that is not blank, with its number. None stands for one that is torn, too long or no object."""
    with path.open("rb") as raw:
        start = raw.peek(4)[:4]
        source: IO[bytes] | zstd.ZstdFile = zstd.ZstdFile(raw) if start == _ZSTD else raw
        encoding = "utf-16" if start[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        with io.TextIOWrapper(source, encoding, "replace") as text:
            number = 0
            try:
                for number, line in enumerate(iter(lambda: text.readline(_MAX_LINE), ""), 1):
                    rest = line
                    while len(rest) == _MAX_LINE and not rest.endswith("\n"):
                        rest = text.readline(_MAX_LINE)
                    if not line.isspace():
                        yield number, object_in(line) if rest is line else None
            except (EOFError, zstd.ZstdError):
                yield number + 1, None


def object_in(text: str) -> Row | None:
    try:
        value = json.loads(text.lstrip("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def text_in(source: Row, key: str) -> str:
    """A string, or the text of a list of blocks."""
    return "\n".join(texts_in(source, key))


def texts_in(source: Row, key: str) -> list[str]:
    value = source.get(key)
    found = [block.get("text") for block in objects_in(source, key)] if isinstance(value, list) else [value]
    # JSON can carry half a surrogate pair, which neither SQLite nor a terminal accepts.
    return [text.encode("utf-8", "replace").decode() for text in found if isinstance(text, str) and text]


def mapping_in(source: Row, key: str) -> Row:
    value = source.get(key)
    return value if isinstance(value, dict) else {}


def objects_in(source: Row, key: str) -> list[Row]:
    value = source.get(key)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def folder(name: str, within: Path) -> Path:
    return Path(os.path.realpath(within / name.replace("\0", "")))


def proposal(origin: Origin, call_id: str, tool: str, action: Action | None, given: Row) -> CallProposed | OtherCall:
    forced = any(isinstance(value, str) and "wince:force" in value for value in given.values())
    return CallProposed(origin, call_id, tool, action, forced) if action else OtherCall(origin, call_id, tool)
