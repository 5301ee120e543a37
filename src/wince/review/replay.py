"""Runs past sessions through the engine, on a scratch ledger. Nothing is run, and nothing of the user's is written."""

import math
import os
import sqlite3
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from wince import config
from wince.config.keys import Config
from wince.context import calls
from wince.context.references import tokens
from wince.engine import Engine
from wince.events import (
    CallFinished,
    CallProposed,
    CallRefused,
    Decision,
    Delegate,
    Event,
    Kind,
    Origin,
    SessionStarted,
    UserSpoke,
    Verdict,
    texts_of,
)
from wince.guard.session import ADDED, PLAN, PROMPT
from wince.hosts import history
from wince.hosts.calls import OtherCall
from wince.hosts.fields import folder
from wince.hosts.history import Step, Transcript
from wince.hosts.transcript import Created
from wince.ledger.store import FILE_NAME, Ledger, Mark, storable
from wince.models.loading import ModelSource
from wince.models.progress import Progress
from wince.redact import fragments
from wince.review.replay_record import Detail, Findings, Replayed
from wince.storage import data_home, well_formed

_PATIENCE_SECONDS = 60
"""For one event. With the hook's own deadline, a busy machine would change the verdicts."""
_MOST_OPEN_CALLS = 1_000
_ON_DISK = (Kind.FILES, Kind.EDIT, Kind.GIT)


def replay(
    transcripts: Sequence[Transcript],
    models: ModelSource,
    environment: Mapping[str, str],
    progress: Progress = lambda *_: None,
    until: float = math.inf,
) -> Findings:
    """`until` is on the monotonic clock."""
    home, findings = data_home(environment), Findings(Ledger(""))  # SQLite's own temporary file, gone on exit
    try:
        _copy_rules(home / FILE_NAME, {one.project for one in transcripts}, findings.ledger)
    except sqlite3.Error as error:
        findings.warn(f"Your ledger cannot be read ({error}), so added rules are left out. Run `wince doctor`.")
    engine = Engine(findings.ledger, models, home, archives=False)
    for number, transcript in enumerate(transcripts):
        progress("Replaying", number, len(transcripts))
        try:
            _Player(transcript, engine, findings, environment, until).play()
        except OSError as error:
            findings.warn(f"{transcript.path} was not read to its end ({error}).")
        if findings.cut_short:
            break
    progress("Replaying", len(findings.transcripts), len(transcripts))
    findings.label()
    return findings


def _copy_rules(file: Path, projects: set[Path], scratch: Ledger) -> None:
    """And what the model has already read. Opened in the usual way, the file would be migrated and journalled."""
    if not file.is_file():
        return
    how = "mode=ro&readonly_shm=1" if os.path.exists(f"{file}-shm") else "immutable=1"
    with closing(sqlite3.connect(f"{file.as_uri()}?{how}", uri=True)) as own, scratch.transaction() as copy:
        for scope in ("passages", *(storable(str(project)) for project in projects)):
            marks = own.execute("SELECT scope, kind, name, value FROM marks WHERE scope = ?", (scope,))
            copy.executemany("INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?)", marks)
            rules = own.execute(
                "SELECT project, source, text, time FROM directives WHERE session IS NULL AND project = ?", (scope,)
            )
            copy.executemany("INSERT INTO directives VALUES (NULL, ?, NULL, 0, ?, ?, '', ?)", rules)


def _settings(own: Config) -> Config:
    """The user's own, but always speaking up, on this machine alone, and without the gates, which need a person."""
    return replace(
        own,
        mode="ask" if own.mode in ("off", "watch") else own.mode,
        model=("local",),
        guard_model=("none",) if own.guard_model == ("none",) else ("local",),
        scope_lock=False,
        principles_review=False,
        injection_guard=False,
        debug=False,
        restate=False,  # reminders belong to no call, so they are not shown
        recap=False,
        warnings=(),
    )


def _rests_on_files(verdict: Verdict) -> bool:
    """On what a file, a script or a memory file holds now."""
    if not verdict.reason or "standing" not in (gravest := next(iter(verdict.evidence), {})):
        return False
    quoted = [one["source"] for one in gravest["readings"] if gravest["quote"] and gravest["quote"] in one["text"]]
    if gravest["via"] or (quoted and not set(quoted) & {PROMPT, PLAN, ADDED}):
        return True
    return gravest["standing"] != "forbidden" and bool(gravest["loss"]) and gravest["kind"] in _ON_DISK


class _Player:
    """Of one session."""

    def __init__(
        self, transcript: Transcript, engine: Engine, findings: Findings, environment: Mapping[str, str], until: float
    ) -> None:
        self._transcript, self._engine, self._findings, self._until = transcript, engine, findings, until
        self._number, project = len(findings.transcripts), transcript.project
        own = config.load(project, environment)
        for warning in own.warnings:
            findings.warn(warning)
        self._settings = _settings(own)
        # Not the host's id: a copy or a fork of a file must not inherit the first one's state.
        user_home = folder(environment.get("HOME") or str(Path.home()), Path("/"))
        self._origin = Origin(f"replay-{self._number}", project, project, user_home)
        self._counts = Replayed(str(transcript.path), transcript.host, str(project), os.path.isdir(project))
        findings.transcripts.append(self._counts)
        self._before = findings.total("calls")
        self._numbers: dict[tuple[str, str], int] = {}

    def play(self) -> None:
        self._handle(SessionStarted(self._origin))
        for step in history.steps(self._transcript, self._origin):
            if time.monotonic() > self._until:
                self._findings.cut_short = True
                return
            self._take(step)

    def _take(self, step: Step) -> None:
        match event := step.happening:
            case None:
                self._counts.skipped_lines += 1
            case Created(origin, path):
                self._findings.ledger.mark(origin.session, Mark.MADE, str(folder(path, origin.cwd)))
            case CallProposed() | OtherCall():
                self._propose(event, step)
            case CallFinished():
                number = self._numbers.pop((event.origin.agent, event.call_id), 0)
                verdict = self._handle(replace(event, call_id=str(number)))
                shorter, shown = verdict.output if verdict else None, event.output[: event.room]
                self._findings.finished(number, None if shorter is None else max(1, tokens(shown) - tokens(shorter)))
            case CallRefused():
                self._handle(replace(event, call_id=self._our_id(event.origin, event.call_id)))
            case UserSpoke() if event.refusing:
                self._handle(replace(event, refusing=self._our_id(event.origin, event.refusing)))
            case _:
                self._handle(event)

    def _our_id(self, origin: Origin, call_id: str) -> str:
        return str(self._numbers.get((origin.agent, call_id), 0))

    def _propose(self, call: CallProposed | OtherCall, step: Step) -> None:
        """Calls get numbers of our own, since some models give every call the same id."""
        origin, number = call.origin, self._before + self._counts.calls + 1
        self._numbers[origin.agent, call.call_id] = number
        if len(self._numbers) > _MOST_OPEN_CALLS:
            del self._numbers[next(iter(self._numbers))]
        action = call.action if isinstance(call, CallProposed) else None
        with fragments.watching(*texts_of(action)):
            what = (
                action.task if isinstance(action, Delegate) else calls.described(call.tool, action, origin, None).source
            )
            what = calls.label(what.removeprefix(f"{call.tool} ") if what != call.tool else "")
        file = well_formed(str(step.path))
        detail = Detail(self._number, file, step.line, step.time[:40], origin.agent, calls.label(call.tool), what)
        if isinstance(call, CallProposed) and (verdict := self._handle(replace(call, call_id=str(number)))):
            noted = verdict.decision is Decision.PASS and verdict.context
            reason = " ".join(filter(None, (verdict.reason, verdict.context.removeprefix("Wince: "))))
            detail = detail._replace(
                verdict=Decision.NOTE if noted else verdict.decision,
                reason=storable(reason),
                rests_on_todays_files=_rests_on_files(verdict),
            )
        self._findings.add(detail)

    def _handle(self, event: Event) -> Verdict | None:
        try:
            return self._engine.handle(event, self._settings, time.monotonic() + _PATIENCE_SECONDS)
        except sqlite3.Error:
            raise
        except Exception as error:  # as with a hook, one event that cannot be judged does not end the session
            self._findings.warn(f"Part of {self._transcript.path} could not be judged ({type(error).__name__}).")
            return None
