"""`wince check`."""

import json
import os
import time
from dataclasses import replace
from typing import Annotated

import typer

from wince import config
from wince.cli.common import ensure_model, origin_here, say, warn
from wince.events import CallProposed, Event, Shell, UserSpoke
from wince.storage import WinceError, data_home

_PATIENCE_SECONDS = 60


def check(
    command: Annotated[str, typer.Argument(help="The shell command, in quotes. It is never run.")],
    task: Annotated[list[str] | None, typer.Option(help="What the user said. Repeat it for later prompts.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the verdict, reason and evidence as JSON.")] = False,
) -> None:
    """Judge one command in this folder, with no agent.

    Nothing is recorded, and the exit status is 0 for any verdict.

    Example:
    $ wince check --task "do not rewrite history" "git push --force"
    """
    from wince.engine import Engine
    from wince.ledger.rescue import Spare
    from wince.models.loading import ModelLoader

    home, origin = data_home(), origin_here("check")
    settings = config.load(origin.project, os.environ)
    try:
        ensure_model(home)
    except (WinceError, OSError) as error:
        warn(str(error))
    scratch = Spare(home)
    engine, deadline = Engine(scratch, ModelLoader(home), home), time.monotonic() + _PATIENCE_SECONDS
    events: list[Event] = [
        *(UserSpoke(origin, text) for text in task or []),
        CallProposed(origin, "", "Bash", Shell(command)),
    ]
    verdicts = [engine.handle(event, settings, deadline) for event in events]
    for notice in filter(None, (verdict.notice for verdict in verdicts)):
        warn(notice)
    quiet = f"The mode is {settings.mode}." if settings.mode in ("off", "watch") else "Nothing speaks against it."
    verdict = replace(verdicts[-1], reason=verdicts[-1].reason or quiet)
    if as_json:
        print(json.dumps({"verdict": verdict.decision, "reason": verdict.reason, "evidence": verdict.evidence}))
    else:
        say(f"{verdict.decision}: {verdict.reason}")
