"""What the readers of all hosts' transcripts share."""

import io
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Protocol

from wince.events import Event, Origin
from wince.hosts.calls import OtherCall
from wince.hosts.fields import Row, object_in

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_MAX_LINE = 32_000_000
_ZSTD = b"\x28\xb5\x2f\xfd"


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
