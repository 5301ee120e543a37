"""Standing rules from CLAUDE.md and AGENTS.md, less the lines that an agent wrote there."""

import os
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path

from wince.effects.workspace import Workspace, read_bytes
from wince.events import Origin
from wince.guard.passages import written_rules
from wince.ledger.store import Directive, Ledger, Mark
from wince.redact import redact
from wince.storage import decode

_NAMES = (
    "CLAUDE.md",
    "AGENTS.md",
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
    "AGENTS.override.md",
    ".codex/AGENTS.md",
    ".pi/agent/AGENTS.md",
)
_IMPORT = re.compile(r"(?:^|\s)@([\w~./-]+\.md)\b")
_MAX_FILES, _MAX_CHARACTERS = 40, 200_000
_CLOCK_SLACK = 0.05


@lru_cache(256)
def _read(path: str, home: Path, _version: tuple[int, int]) -> tuple[str, list[str], bool]:
    """The text, what it imports, and whether it was cut."""
    whole = decode(read_bytes(Path(path)) or b"").replace("\0", "")
    text = redact(whole[:_MAX_CHARACTERS])
    imported = [
        os.path.normpath(os.path.join(os.path.dirname(path), home / name[2:] if name.startswith("~/") else name))
        for name in _IMPORT.findall(text)
    ]
    return text, imported, len(whole) > _MAX_CHARACTERS


@lru_cache(256)
def _candidates(home: Path, project: Path, places: tuple[Path, ...]) -> tuple[str, ...]:
    """A nested file counts for calls that work in or below its folder."""
    inside = [folder for place in places for folder in (place, *place.parents) if project in folder.parents]
    folders = dict.fromkeys([home, *reversed(project.parents), project, *inside])
    return tuple(f"{folder}/{name}" for folder in folders for name in _NAMES)


def _texts(origin: Origin, places: Iterable[Path], warn: Callable[[str], None]) -> tuple[dict[str, str], set[str]]:
    """With those that the project's links and imports reach outside it: a cloned one could point anywhere."""
    waiting = list(_candidates(origin.home, origin.project, tuple(places)))
    if os.path.isdir(rules := f"{origin.project}/.claude/rules"):
        waiting += sorted(map(str, Path(rules).rglob("*.md")))
    texts: dict[str, str] = {}
    inside = f"{origin.project}/"
    from_project, private = set[str](), set[str]()
    for path in waiting:
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            continue
        if path in texts:
            continue
        if len(texts) >= _MAX_FILES:
            warn(f"only {_MAX_FILES} memory files are read, so the rules in the rest do not count. Merge some.")
            break
        is_projects = path.startswith(inside) or path in from_project
        if is_projects and not (real := os.path.realpath(path)).startswith(inside):
            if not real.lower().endswith(".md"):
                continue
            private.add(path)
        texts[path], imported, is_cut = _read(path, origin.home, (status.st_mtime_ns, status.st_size))
        if is_cut:
            name = Workspace(origin.project, origin.home).show(Path(path))
            warn(f"rules after the first {_MAX_CHARACTERS:,} characters of {name} are not read. Shorten or split it.")
        waiting += imported
        from_project.update(imported if is_projects else ())
    return texts, private


@lru_cache(256)
def _passages(text: str, agents_lines: frozenset[str]) -> list[str]:
    return written_rules("\n".join(line for line in text.splitlines() if line.strip() not in agents_lines))


def _changed_since(path: str, moment: float) -> bool:
    try:
        return os.stat(path).st_ctime >= moment - _CLOCK_SLACK
    except OSError:
        return True


def directives(
    origin: Origin, ledger: Ledger, places: Iterable[Path], running_since: float | None, warn: Callable[[str], None]
) -> list[Directive]:
    """Changes made while a call of the agent's was running are the agent's: new lines are void, removed rules stay."""
    project, show = str(origin.project), Workspace(origin.project, origin.home).show
    (texts, private), seen = _texts(origin, [origin.cwd, *places], warn), ledger.marks(project, Mark.MEMORY)
    agents_lines = frozenset(ledger.marks(project, Mark.AGENTS_LINE))
    for path in texts.keys() | {path for path in seen if seen[path] and not os.path.exists(path)}:
        before, now = seen.get(path, ""), texts.get(path, "")
        if before == now:
            continue
        ledger.mark(project, Mark.MEMORY, path, now)
        if running_since is not None and _changed_since(path, running_since):
            written = (
                {line.strip() for line in now.splitlines()} - {line.strip() for line in before.splitlines()} - {""}
            )
            for line in written:
                ledger.mark(project, Mark.AGENTS_LINE, line)
            agents_lines |= written
            kept = set(_passages(now, agents_lines))
            removed = [text for text in _passages(before, agents_lines) if text not in kept]
            ledger.add_directives(
                origin.project, origin.session, [Directive(text, show(Path(path))) for text in removed]
            )
    return [
        Directive(passage, name, is_private=path in private)
        for path, text in texts.items()
        for name in [show(Path(path))]
        for passage in _passages(text, agents_lines)
    ]
