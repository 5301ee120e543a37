"""What several commands need."""

import shutil
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from wince.config import project_folder
from wince.events import Origin
from wince.models import base
from wince.models.progress import progress_bars
from wince.redact import printable
from wince.storage import data_home


def _calibrations() -> list[str]:
    from wince.evidence import calibrations

    return calibrations.names(data_home())


def _models() -> list[str]:
    from wince.models import names

    return list(names.KNOWN)


def model_option(help: str) -> Any:
    return typer.Option("--model", help=help, autocompletion=_models)


def calibration_option(help: str) -> Any:
    return typer.Option("--calibration", metavar="NAME", help=help, autocompletion=_calibrations)


Model = Annotated[str | None, model_option("Or several with commas, tried in order. Default: the model setting.")]
Timeout = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="For each request. Default: the timeout setting.")
]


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
