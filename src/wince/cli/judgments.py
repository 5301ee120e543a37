"""`wince judgments`."""

import os
import sys

import typer

from wince.cli.common import say
from wince.storage import data_home


def judgments() -> None:
    """Browse the judgments, and resolve them with y and n.

    Tab shows the calibration plot. Without a terminal, it prints one line.
    """
    from wince.evidence.opening import shared_ledger
    from wince.evidence.outcomes import source_in
    from wince.review.explorer.listing import summary

    ledger = shared_ledger(data_home())
    # Textual draws on standard error.
    if os.environ.get("TERM") == "dumb" or not all(one and one.isatty() for one in (sys.stdin, sys.stdout, sys.stderr)):
        say(summary(ledger))
        return
    from wince.review.explorer.app import Explorer

    explorer = Explorer(data_home(), source_in(os.environ))
    explorer.run()
    raise typer.Exit(explorer.return_code or 0)
