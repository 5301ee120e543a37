"""`wince why`."""

import json
from typing import Annotated

import typer

from wince.cli.common import say
from wince.cli.views import AsJson
from wince.config import project_folder
from wince.storage import data_home

Name = Annotated[
    str | None,
    typer.Argument(metavar="ID", help="From 'wince report' or 'wince watch', or the host's id of a call, or an x_id."),
]
Everywhere = Annotated[bool, typer.Option("--all", help="Take the latest stop of any project.")]


def why(name: Name = None, everywhere: Everywhere = False, as_json: AsJson = False) -> None:
    """Explain a verdict, and what to do if it was wrong.

    Without ID, it takes this project's latest stop.
    """
    from wince.review import source, terminal, why, why_text

    ledger, here = source.ledger_or_empty(data_home()), project_folder()
    account = why.latest(ledger, here, everywhere) if name is None else why.named(ledger, name, here)
    if as_json:
        print(json.dumps(account or {"verdict": None, "judgments": [], "remedies": []}))
    elif account:
        terminal.show(why_text.why_lines(account))
    else:
        say("No verdict has been recorded yet. `wince init` adds the hooks, and `wince check` judges one command.")
