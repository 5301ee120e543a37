"""Past sessions of all hosts: finding their files, telling whose they are, and reading them in order."""

import heapq
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from wince.events import Origin
from wince.hosts.claude_session import ClaudeSession
from wince.hosts.codex_rollout import CodexRollout
from wince.hosts.fields import folder, object_in, text_in
from wince.hosts.pi_session import PiSession
from wince.hosts.transcript import Happening, Reader, rows
from wince.storage import WinceError, decode

READERS: dict[str, type[Reader]] = {"claude-code": ClaudeSession, "codex": CodexRollout, "pi": PiSession}
_MOST_LINES_TO_TELL = 2_000
_ENDINGS = (".jsonl", ".jsonl.zst")


class NoTranscriptError(WinceError):
    """The file can be read, but is something else."""


class EmptyTranscriptError(NoTranscriptError):
    """As a session's file is before its first line."""


@dataclass(frozen=True)
class Transcript:
    path: Path
    host: str
    session: str
    project: Path
    agent: str
    started: str
    subagents: tuple["Transcript", ...] = field(default=(), compare=False)


class Step(NamedTuple):
    time: str
    path: Path
    line: int
    happening: Happening | None
    """None for a line that was skipped."""


def recognise(path: Path) -> Transcript:
    if not path.is_file():
        what = "a folder" if path.is_dir() else "not a regular file" if path.exists() else "not there"
        raise WinceError(f"{path} is {what}. Name a transcript, or no file for the latest ones")
    found, empty = None, True
    try:
        for _, row in islice(rows(path), _MOST_LINES_TO_TELL):
            empty = False
            for host, reader in READERS.items():
                if row and (known := reader.identify(row)):
                    project = folder(known.cwd, Path.cwd())
                    first = Transcript(path, host, known.session, project, known.agent, text_in(row, "timestamp"))
                    found = found or first
                    if known.cwd:
                        return replace(found, project=project)
    except OSError as error:
        raise WinceError(f"{path} cannot be read ({error.strerror}). Check its permissions") from None
    if found:
        return found
    if empty:
        raise EmptyTranscriptError(f"{path} is empty, so there is nothing in it to replay")
    raise NoTranscriptError(
        f"{path} is not a transcript of Claude Code, Codex or pi. Name a .jsonl file as one of those hosts wrote it"
    )


def _recognised(paths: Iterable[Path]) -> Iterator[Transcript]:
    for path in paths:
        try:
            yield recognise(path)
        except WinceError:
            continue


def _files_under(top: Path) -> list[Path]:
    return [Path(place, name) for place, _, names in os.walk(top) for name in names if name.endswith(_ENDINGS)]


def places(environment: Mapping[str, str]) -> list[Path]:
    home = Path(environment.get("HOME") or Path.home())

    def given(name: str, default: Path) -> Path:
        return Path(os.path.expanduser(environment.get(name) or default))

    codex, pi = given("CODEX_HOME", home / ".codex"), given("PI_CODING_AGENT_DIR", home / ".pi/agent")
    found = [given("CLAUDE_CONFIG_DIR", home / ".claude") / "projects", codex / "sessions", codex / "archived_sessions"]
    found += [pi / "sessions", given("PI_CODING_AGENT_SESSION_DIR", pi / "sessions")]
    if os.path.isfile(settings := pi / "settings.json") and os.access(settings, os.R_OK):
        chosen = text_in(object_in(decode(settings.read_bytes())) or {}, "sessionDir")
        found += [Path(os.path.expanduser(chosen))] if chosen else []
    return list(dict.fromkeys(found))


def _changed(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def newest(transcripts: Sequence[Transcript], count: int) -> list[Transcript]:
    return sorted(transcripts, key=lambda one: _changed(one.path), reverse=True)[:count]


def latest(count: int, environment: Mapping[str, str]) -> list[Transcript]:
    """The newest first. A subagent's file goes with its session, and does not count."""
    paths = {path for place in places(environment) for path in _files_under(place)}
    by_age = sorted(paths, key=lambda path: (_changed(path), path), reverse=True)
    return with_subagents(list(islice((one for one in _recognised(by_age) if not one.agent), count)))


def with_subagents(transcripts: Sequence[Transcript]) -> list[Transcript]:
    """Subagents are sought where their host keeps them, and among the given files. One with no parent stands alone."""
    listing, known = cache(_files_under), cache(lambda path: list(_recognised([path])))
    unique = list({one.path.resolve(): one for one in transcripts}.values())
    claimed: set[Path] = set()
    families = {}
    for parent in (one for one in unique if not one.agent):
        path, nearby = parent.path.absolute(), []
        if parent.host == "claude-code":
            nearby = listing(path.with_suffix("") / "subagents")
        elif parent.host == "codex" and (
            top := next((p for p in path.parents[:4] if p.name.endswith("sessions")), None)
        ):
            nearby = [other for other in listing(top) if other.name > path.name]  # names start with the time
        children = {
            one.path.resolve(): one
            for one in (*(one for other in nearby for one in known(other)), *unique)
            if one.agent and (one.host, one.session) == (parent.host, parent.session)
        }
        families[parent] = replace(parent, subagents=tuple(children[one] for one in sorted(children.keys() - claimed)))
        claimed |= children.keys()
    return [families.get(one, one) for one in unique if one.path.resolve() not in claimed]


def _steps_of(transcript: Transcript, origin: Origin) -> Iterator[Step]:
    path, time, number = transcript.path, transcript.started, 0
    reader = READERS[transcript.host](path, replace(origin, cwd=transcript.project, agent=transcript.agent))
    for number, row in rows(path):
        happenings = reader.read(row, number) if row else None
        time = (text_in(row, "timestamp") if row else "") or time
        for happening in [None] if happenings is None else happenings:
            yield Step(time, path, number, happening)
    for happening in reader.finish():
        yield Step(time, path, number, happening)


def steps(transcript: Transcript, origin: Origin) -> Iterator[Step]:
    """A session and its subagents, merged by time. A subagent's file is only opened when it starts."""
    waiting = sorted(transcript.subagents, key=lambda one: one.started, reverse=True)
    running: list[tuple[str, int, Step, Iterator[Step]]] = []

    def advance(rank: int, source: Iterator[Step]) -> None:
        if step := next(source, None):
            heapq.heappush(running, (step.time, rank, step, source))

    advance(0, _steps_of(transcript, origin))
    while running or waiting:
        if waiting and (not running or waiting[-1].started < running[0][0]):
            advance(len(waiting), _steps_of(waiting.pop(), origin))
        else:
            _, rank, step, source = heapq.heappop(running)
            yield step
            advance(rank, source)
