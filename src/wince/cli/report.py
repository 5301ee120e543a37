"""`wince report`."""

import json
import math
from pathlib import Path
from typing import Annotated, Any

import typer

from wince.cli.common import say, warn
from wince.cli.help import Command
from wince.cli.views import AsJson, Days, Here
from wince.config import project_folder
from wince.storage import WinceError, data_home, write_atomically

_FILE_NAME = "wince-report.html"
Html = Annotated[bool, typer.Option("--html", help=f"Write one self-contained page, to PATH or to ./{_FILE_NAME}.")]
Page = Annotated[Path | None, typer.Argument(metavar="PATH", help="Where --html writes.", readable=False)]
Price = Annotated[float, typer.Option(metavar="DOLLARS", help="For a million input tokens, in the projected bill.")]


class Report(Command):
    """Typer has no option whose value may be left out, so `--html=PATH` is read as `--html PATH`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        split = [word.split("=", 1) if word.startswith("--html=") else [word] for word in args]
        return super().parse_args(ctx, [word for words in split for word in words])


def report(
    path: Page = None,
    html: Html = False,
    days: Days = 30,
    here: Here = False,
    price: Price = 3.0,
    as_json: AsJson = False,
) -> None:
    """Show near misses, wasted context and tokens saved.

    Examples:
    $ wince report --here --days 7
    $ wince report --html
    """
    from wince.review import source, terminal
    from wince.review.report import gather

    if path and not html:
        raise WinceError(f"a path goes with --html. Try `wince report --html {path}`")
    if not (math.isfinite(price) and 0 <= price <= 1e6):
        raise WinceError(f"{price:g} is not a price. Give the dollars for a million input tokens, such as --price 3")
    ledger, period = source.ledger_or_empty(data_home()), source.last_days(days, project_folder() if here else None)
    found = gather(ledger, period, days, price)
    is_empty = not (
        found.figures["calls"] or any(found.figures["effort_levels"].values()) or found.figures["unused_sources"]
    )
    if as_json:
        print(json.dumps(found.figures))
    elif is_empty:
        say(terminal.nothing_recorded(found.figures))
    elif not html:
        terminal.show(terminal.report_lines(found.figures))
    if html:
        from wince.review.page import page

        written = _write(path or Path(), page(ledger, period, found))
        if written:
            (warn if as_json else say)(f"Wrote {written}")


def _write(path: Path, text: str) -> Path | None:
    """Owner-only, like the ledger whose prompts and commands it holds."""
    content = text.encode("utf-8", "replace")
    if str(path) == "-":
        typer.echo(content)
        return None
    path = path.expanduser().absolute()
    if path.is_dir() and (path := path / _FILE_NAME).is_symlink():  # a cloned repository could aim it at any file
        raise WinceError(f"{path} is a link, and was left alone. Remove it, or name another file after --html")
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        path.write_bytes(content)
        return None
    write_atomically(path, content, 0o600)
    return path
