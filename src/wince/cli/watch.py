"""`wince watch`."""

import contextlib
from typing import Annotated

import typer

from wince.config import project_folder
from wince.storage import data_home


def watch(everywhere: Annotated[bool, typer.Option("--all", help="Follow every project.")] = False) -> None:
    """Follow this project's latest session live.

    Ctrl-C ends it.
    """
    with contextlib.suppress(KeyboardInterrupt):
        from wince.review.watch import watch

        watch(data_home(), None if everywhere else project_folder())
