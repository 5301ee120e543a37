"""Read-only questions to git, asked so that no repository config runs and no lock is taken."""

import hashlib
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

_TIMEOUT_SECONDS = 0.5
_NO_PROGRAMS = {"core.fsmonitor": "false", "core.hooksPath": os.devnull}


@dataclass(frozen=True)
class Status:
    changed: frozenset[Path]
    untracked: frozenset[Path]
    ignored: frozenset[Path]


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


def find_root(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if os.path.exists(folder / ".git")), None)


class Repository:
    """Answers are None when git is missing, fails or is too slow."""

    def __init__(self, root: Path, home: Path) -> None:
        self.root, self._home = root, home

    def _is_trusted(self, folder: str) -> bool:
        """`.` or `node_modules/.bin` on the PATH would let the repository bring its own git."""
        holds_home = self._home.is_relative_to(self.root)
        return os.path.isabs(folder) and (holds_home or not Path(folder).is_relative_to(self.root))

    def _ask(self, *arguments: str, settings: dict[str, str] | None = None) -> str | None:
        overrides = _NO_PROGRAMS | (settings or {})
        folders = [*os.get_exec_path(), *os.defpath.split(os.pathsep)]
        environment = {
            "PATH": os.pathsep.join(folder for folder in folders if self._is_trusted(folder)),
            "HOME": str(self._home),
            "GIT_OPTIONAL_LOCKS": "0",
            "GIT_NO_LAZY_FETCH": "1",
            "GIT_ALLOW_PROTOCOL": "none",  # unlike `protocol.allow`, this outranks the repository's own settings
            "GIT_CONFIG_COUNT": str(len(overrides)),
        }
        for number, (key, value) in enumerate(overrides.items()):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        try:
            done = subprocess.run(
                ["git", "-C", str(self.root), *arguments],
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_TIMEOUT_SECONDS,
                check=False,
            )
        except (OSError, ValueError, subprocess.TimeoutExpired):
            return None
        return os.fsdecode(done.stdout) if done.returncode == 0 else None

    @cached_property
    def status(self) -> Status | None:
        # To compare a file with the index, git would run the clean filters that the repository configures.
        keys = self._ask("config", "-z", "--name-only", "--list")
        if keys is None:
            return None
        filters = {key: "" for key in keys.split("\0") if key.startswith("filter.")}
        options = "--porcelain -z --no-renames --untracked-files=all --ignored=matching --ignore-submodules=all"
        listing = self._ask("status", *options.split(), settings=filters)
        if listing is None:
            return None
        rows = [(row[:2], self.root / row[3:]) for row in listing.split("\0") if row]
        return Status(
            changed=frozenset(path for code, path in rows if code not in ("??", "!!", " D", "D ")),
            untracked=frozenset(path for code, path in rows if code == "??"),
            ignored=frozenset(path for code, path in rows if code == "!!"),
        )

    def tracked_under(self, path: Path) -> list[Path]:
        listing = self._ask("--literal-pathspecs", "ls-files", "-z", "--", str(path)) or ""
        return [self.root / name for name in listing.split("\0") if name]

    def ignores(self, path: Path) -> bool:
        return self._ask("check-ignore", "--", str(path), f"{path}/") is not None

    def committed_blob(self, path: Path) -> str:
        return (self._ask("rev-parse", "--verify", "-q", f"HEAD:{path.relative_to(self.root)}") or "").strip()

    @cached_property
    def branch(self) -> str:
        return (self._ask("symbolic-ref", "--short", "-q", "HEAD") or "").strip()

    def alias(self, name: str) -> str:
        return (self._ask("config", "--get", f"alias.{name}") or "").strip()

    def commits_only_on(self, branch: str, kept: str = "", gone: Sequence[str] = ()) -> int | None:
        """How many commits no other branch, remote or tag holds, nor `kept`. The branches in `gone` hold nothing."""
        if branch.startswith("-") or kept.startswith("-"):
            return None
        others = [
            *(f"--exclude={one}" for one in (branch, *gone)),
            "--branches",
            "--remotes",
            "--tags",
            *([kept] if kept else []),
        ]
        count = self._ask("rev-list", "--count", f"refs/heads/{branch}", "--not", *others, "--")
        return None if count is None else int(count)
