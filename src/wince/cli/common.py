"""What several commands need."""

import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from wince.config import project_folder
from wince.events import Origin
from wince.models import base
from wince.models.progress import progress_bars
from wince.redact import printable

Model = Annotated[str | None, typer.Option("--model", help="A model, or several with commas, to be tried in order.")]
Timeout = Annotated[float | None, typer.Option(help="Seconds for each request.")]


def say(text: str) -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(printable(f"wince: {text}"), file=sys.stderr)


def origin_here(session: str) -> Origin:
    return Origin(session, project_folder(), Path.cwd().resolve(), Path.home().resolve())


def ensure_model(home: Path, rebuild: bool = False, tuned: base.Tuned = base.STANCE) -> None:
    if rebuild:
        shutil.rmtree(tuned.folder(home), ignore_errors=True)
    if not tuned.is_prepared(home):
        from wince.models.prepare import prepare

        with progress_bars() as progress:
            prepare(home, progress, tuned)
