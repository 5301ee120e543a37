"""Where Wince keeps its data, and how it writes files."""

import os
from collections.abc import Mapping
from pathlib import Path


class WinceError(Exception):
    """A fault that the user can mend. The message names the cause and the remedy."""


def data_home(environment: Mapping[str, str] = os.environ) -> Path:
    user_home = environment.get("HOME") or Path.home()
    return Path(os.path.abspath(os.path.expanduser(environment.get("WINCE_HOME") or Path(user_home, ".wince"))))


def private_folder(path: Path) -> Path:
    if not path.parent.exists():
        private_folder(path.parent)
    path.mkdir(mode=0o700, exist_ok=True)
    if path.stat().st_mode & 0o077:
        path.chmod(0o700)
    return path


def stays_inside(path: Path, folder: Path) -> bool:
    """Whatever links and `..` it passes through."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def write_atomically(path: Path, content: str | bytes, mode: int = 0o644) -> None:
    """Keeps an existing file's permissions, and writes through a link rather than over it."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.touch(0o600)
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.chmod(path.stat().st_mode & 0o777 if path.exists() else mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def well_formed(text: str) -> str:
    """JSON can carry half a surrogate pair, which neither SQLite, a tokenizer nor a terminal accepts."""
    return text.encode("utf-8", "replace").decode()


def decode(content: bytes) -> str:
    """Text as editors really save it: with a byte order mark, as UTF-16, or in a Windows code page."""
    if content[:2] in (b"\xff\xfe", b"\xfe\xff"):
        text = content.decode("utf-16", "replace")
    else:
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            cut_short = error.end == len(content)
            text = content.decode("utf-8-sig" if cut_short else "cp1252", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")
