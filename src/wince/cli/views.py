"""The options that the views of the ledger share."""

from typing import Annotated

import typer

Days = Annotated[int, typer.Option(min=1, max=36_500, metavar="N", help="Cover the last N days.")]
Here = Annotated[bool, typer.Option("--here", help="Cover only this project.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
