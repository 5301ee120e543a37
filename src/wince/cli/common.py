"""What several commands need."""

import shutil
import sys
from pathlib import Path

from wince import config
from wince.effects.repository import find_root
from wince.events import Origin
from wince.models import base
from wince.redact import printable


def say(text: str) -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(printable(f"wince: {text}"), file=sys.stderr)


def project_folder() -> Path:
    """The nearest folder with settings of its own, else the repository's root, else this one."""
    here, home = Path.cwd().resolve(), Path.home().resolve()
    root = find_root(here)
    for folder in (here, *here.parents):
        if folder == home:
            break
        if folder == root or (folder / ".claude").is_dir() or (folder / config.PROJECT_FILE).exists():
            return folder
    return here


def origin_here(session: str) -> Origin:
    return Origin(session, project_folder(), Path.cwd().resolve(), Path.home().resolve())


def ensure_model(home: Path, rebuild: bool = False) -> None:
    if rebuild:
        shutil.rmtree(base.prepared_folder(home), ignore_errors=True)
    if base.is_prepared(home):
        return
    from rich.console import Console
    from rich.progress import Progress, TaskID

    from wince.models.prepare import prepare

    tasks: dict[str, TaskID] = {}
    with Progress(console=Console(stderr=True)) as bars:

        def show(what: str, done: int, total: int) -> None:
            if what not in tasks:
                tasks[what] = bars.add_task(what, total=total)
            bars.update(tasks[what], completed=done)

        prepare(home, show)
