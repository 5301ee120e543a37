"""What `init`, `uninstall` and `doctor` need of a host."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from wince.config.keys import Config

Scope = Literal["global", "project", "local"]


@dataclass(frozen=True)
class Place:
    home: Path
    """Wince's data folder."""
    project: Path
    settings: Config
    scope: Scope = "project"
    mcp: bool = False
    """The user asked for the MCP server."""


class Line(NamedTuple):
    topic: str
    text: str
    well: bool = True


class Installer(Protocol):
    """A module. Its `install` and `uninstall` yield what to tell the user.

    They raise WinceError for a file that they cannot read, before they write any. The launchers in the data folder,
    the model and the daemon are the command's concern.
    """

    TITLE: str
    SETS_EFFORT: bool
    """Whether it asks for each prompt's effort, which needs the model for typed questions to be prepared."""

    def is_present(self) -> bool:
        """Whether the host itself is on this machine."""

    def is_installed(self, place: Place) -> bool:
        """In any scope that reaches this project, even in a broken file."""

    def install(self, place: Place) -> Iterator[str]: ...

    def uninstall(self, place: Place) -> Iterator[str]: ...

    def diagnose(self, place: Place) -> Iterator[Line]: ...
