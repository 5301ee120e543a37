"""`wince replay`, and the first look at the end of `wince init`."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wince.cli.common import ensure_model, say, warn
from wince.models import base
from wince.models.progress import progress_bars
from wince.storage import WinceError, data_home

if TYPE_CHECKING:
    from wince.hosts.history import Transcript
    from wince.models.loading import ModelSource
    from wince.review.replay_record import Findings

_LAST = 20
_FIRST_LOOK_SECONDS, _FIRST_LOOK_STOPS = 30, 5
Files = Annotated[
    list[Path] | None,
    typer.Argument(metavar="FILE", help="Transcripts of Claude Code, Codex or pi.", readable=False),
]
Last = Annotated[int | None, typer.Option(min=1, metavar="N", help=f"The latest N sessions. With no FILE, {_LAST}.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one object, with the counts and every call.")]


def replay(files: Files = None, last: Last = None, as_json: AsJson = False) -> None:
    """Show what Wince would have done in past sessions.

    It lists what would have been stopped, noted and trimmed. Nothing is run or changed.
    """
    from wince.hosts import history
    from wince.review import replay_output

    transcripts, faults = _named(files, last) if files else (history.latest(last or _LAST, os.environ), [])
    findings = _replayed(transcripts)
    findings.warnings[:0] = [f"{fault}." for fault in faults]
    if not files and not transcripts:
        looked = ", ".join(map(str, history.places(os.environ)))
        findings.warn(f"No transcripts found in {looked}. To replay one from elsewhere: wince replay FILE")
    for warning in findings.warnings:
        (warn if as_json or files or transcripts else say)(warning)
    if as_json:
        sys.stdout.writelines(replay_output.as_json(findings))
    elif transcripts:
        for line in replay_output.as_text(findings):
            say(line)
    harmless = history.NoTranscriptError if transcripts else history.EmptyTranscriptError
    if not all(isinstance(fault, harmless) for fault in faults):
        raise typer.Exit(1)


def first_look() -> None:
    """In a terminal, replays the latest sessions for a short while. It never fails."""
    if not sys.stdout.isatty():
        return
    try:
        until = time.monotonic() + _FIRST_LOOK_SECONDS
        from wince.hosts import history
        from wince.review import replay_output

        if not (transcripts := history.latest(_LAST, os.environ)):
            say("There are no past sessions to replay yet. Later, try `wince replay`.")
            return
        which = f"{len(transcripts)} sessions" if transcripts[1:] else "session"
        say(f"\nReplaying your last {which}, to show what Wince would have done. Ctrl-C skips this.")
        findings = _replayed(transcripts, until)
        stops = islice((one for one in findings.details() if one.stops), _FIRST_LOOK_STOPS)
        for line in (*replay_output.listing(findings, stops), *replay_output.summary(findings)):
            say(line)
        early = f"Stopped after {_FIRST_LOOK_SECONDS} seconds. " if findings.cut_short else ""
        say(f"{early}`wince replay` shows all of it.")
    except KeyboardInterrupt:
        say("Skipped the replay. `wince replay` runs it at any time.")
    except Exception as error:  # Wince is set up by now, whatever is wrong with old transcripts
        warn(f"past sessions could not be replayed ({' '.join(str(error).split())[:200]}). Try `wince replay`.")


def _named(files: list[Path], last: int | None) -> tuple[list["Transcript"], list[WinceError]]:
    from wince.hosts import history

    found, faults = [], []
    for file in files:
        try:
            found.append(history.recognise(file))
        except WinceError as error:
            faults.append(error)
    found = history.with_subagents(found)
    return history.newest(found, last) if last else found, faults


def _replayed(transcripts: list["Transcript"], until: float = float("inf")) -> "Findings":
    from wince.models.loading import NoModel
    from wince.review.replay import replay

    if not transcripts:
        return replay([], NoModel(""), os.environ)
    with _judge() as models, progress_bars() as bars:
        findings = replay(transcripts, models, os.environ, bars if sys.stderr.isatty() else lambda *_: None, until)
    if not models.wait():
        findings.warn(f"LIMITED: {models.problem}, so only irreversible calls were stopped. Run `wince init`.")
    return findings


@contextmanager
def _judge() -> Iterator["ModelSource"]:
    """Before `wince init` it is built in a temporary folder, if that takes no download."""
    from tempfile import TemporaryDirectory

    from wince.models.loading import ModelLoader

    if base.STANCE.is_prepared(data_home()):
        yield ModelLoader(data_home())
        return
    with TemporaryDirectory(prefix="wince-") as scratch:
        os.environ["HF_HUB_OFFLINE"] = "1"
        with suppress(WinceError, OSError):
            ensure_model(Path(scratch))
        yield ModelLoader(Path(scratch))
