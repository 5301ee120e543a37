"""The files around a call: where things are, and what the agent itself made."""

import os
import stat
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from wince.effects.budget import Budget
from wince.effects.repository import Repository, blob_id, find_root
from wince.storage import decode

MAX_FILE_BYTES = 1_000_000
_LONGEST_PATH = 4096
MOVED = "moved:"


def read_bytes(path: Path) -> bytes | None:
    """A regular file's first bytes. Opening a pipe or a device could hang."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            return None
        with open(path, "rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError):
        return None


def read_text(path: Path | None) -> str | None:
    content = read_bytes(path) if path else None
    text = None if content is None else decode(content)
    return None if text is None or "\0" in text[:2000] else text


def _listed_as(folder: Path, name: str) -> str:
    try:
        names = os.listdir(folder) if os.path.lexists(folder / name) else []
    except OSError:
        return name
    return name if name in names else next((one for one in names if one.casefold() == name.casefold()), name)


@dataclass
class Workspace:
    project: Path
    home: Path
    made: Set[str] = frozenset()
    """Paths and other names that the agent created in this session."""
    edited: Mapping[str, str] = field(default_factory=dict)
    """For each file that the agent edited, the id of its content before the first edit."""
    wince_home: Path | None = None
    pending: dict[Path, str] = field(default_factory=dict)
    """What earlier steps of the call under judgment would write."""
    downloads: set[str] = field(default_factory=set)
    """The names of files that earlier steps of the call would fetch."""
    drafts: dict[str, str | None] = field(default_factory=dict)
    """By `address`, the whole text of each file that the call has written to. None if some of it is unknown."""
    budget: Budget | None = None
    """Set while a call is being read."""
    _repositories: dict[Path, Repository] = field(default_factory=dict)

    def repository(self, path: Path | None) -> Repository | None:
        self.spend()
        root = find_root(path) if path else None
        if root is None:
            return None
        return self._repositories.setdefault(root, Repository(root, self.home))

    def spend(self) -> None:
        if self.budget:
            self.budget.spend()

    def locate(self, name: str, cwd: Path | None, follow: bool = False) -> Path | None:
        """The absolute path. Links among its folders are followed; the last part only with `follow` or a slash."""
        self.spend()
        if len(name) > _LONGEST_PATH:
            return None
        if name == "~" or name.startswith("~/"):
            name = str(self.home) + name[1:]
        if "\0" in name or (cwd is None and not os.path.isabs(name)):
            return None
        joined = os.path.join(cwd or "/", name)
        folder, last = os.path.split(joined)
        if follow or last in ("", ".", ".."):
            return self._as_on_disk(Path(os.path.realpath(joined)))
        return self._as_on_disk(Path(os.path.realpath(folder), last))

    @cached_property
    def _ignores_case(self) -> bool:
        swapped = str(self.project).swapcase()
        return swapped != str(self.project) and os.path.lexists(swapped)

    def _as_on_disk(self, path: Path) -> Path:
        """Where case is ignored, as on macOS, `SRC` is `src`. Git and our own comparisons know only one of them."""
        if not self._ignores_case:
            return path
        known = next(folder for folder in (path, *path.parents) if self.project.is_relative_to(folder))
        for name in path.relative_to(known).parts:
            known /= _listed_as(known, name)
        return known

    def address(self, name: str, cwd: Path | None, place: str) -> str:
        """Tells files apart, on other machines too."""
        path = None if place else self.locate(name, cwd, follow=True)
        return str(path) if path else f"{place}:{os.path.normpath(name)}"

    def text_at(self, name: str, cwd: Path | None, place: str) -> str | None:
        """As it would be at this step of the call."""
        for address in (name, self.address(name, cwd, place)):
            if address in self.drafts:
                return self.drafts[address]
        return None if place else read_text(self.locate(name, cwd))

    def show(self, path: Path) -> str:
        if path.is_relative_to(self.project):
            return str(path.relative_to(self.project))
        return str("~" / path.relative_to(self.home)) if path.is_relative_to(self.home) else str(path)

    def is_agents_own(self, path: Path) -> bool:
        return any(str(place) in self.made for place in (path, *path.parents)) and not self.holds_moved_work(path)

    def holds_moved_work(self, path: Path) -> bool:
        """The user's only copy stays precious wherever the agent moves it."""
        moved = [Path(name.removeprefix(MOVED)) for name in self.made if name.startswith(MOVED)]
        return any(place.is_relative_to(path) or path.is_relative_to(place) for place in moved)

    def only_agent_edited(self, path: Path) -> bool:
        repository = self.repository(path)
        return bool(
            repository and str(path) in self.edited and self.edited[str(path)] == repository.committed_blob(path)
        )

    def remember(self, names: Iterable[str]) -> None:
        if new := {name for name in names if name not in self.made}:
            self.made = {*self.made, *new}

    def new_names(self, path: Path) -> tuple[str, ...]:
        return () if os.path.lexists(path) else (str(path),)


def content_id(path: Path) -> str:
    content = read_bytes(path)
    return "" if content is None else blob_id(content)
