"""The `wince` command. A file for each subcommand."""

import io
import sqlite3
import sys
from typing import Annotated

import typer

from wince import __version__
from wince.cli import ask, check, daemon, doctor, evaluate, init, key, level, model, rules, serve, setup
from wince.redact import printable
from wince.storage import WinceError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(init.init)
app.command()(init.uninstall)
app.command()(check.check)
app.command()(level.level)
app.command()(doctor.doctor)
app.command()(ask.ask)
app.command("eval")(evaluate.evaluate)
app.command()(serve.serve)
app.command()(serve.mcp)
app.command()(key.key)
app.command()(setup.setup)
app.add_typer(model.app, name="model")
app.add_typer(rules.app, name="rules")
app.add_typer(daemon.app, name="daemon")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"wince {__version__}")
        raise typer.Exit


@app.callback()
def _wince(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Judges a coding agent's calls against what you asked for, and answers typed questions, on your own CPU."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # rules come in any alphabet, whatever the locale
    try:
        app()
    except WinceError as error:
        sys.exit(printable(f"wince: {error}."))
    except sqlite3.Error as error:
        sys.exit(printable(f"wince: the ledger failed ({error}). Run `wince doctor`."))
    except OSError as error:
        sys.exit(printable(f"wince: {error}. Check that path, its permissions and the free space, then try again."))
