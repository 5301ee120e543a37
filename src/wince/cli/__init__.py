"""The `wince` command. A file for each subcommand."""

import io
import os
import sqlite3
import sys
from typing import Annotated

import typer

from wince import __version__
from wince.cli import (
    ask,
    calibrate,
    check,
    clean,
    daemon,
    doctor,
    evaluate,
    init,
    judgments,
    key,
    launcher,
    level,
    model,
    package,
    reliability,
    replay,
    report,
    resolve,
    route,
    rules,
    serve,
    setup,
    show,
    stats,
    watch,
    why,
)
from wince.cli.help import Command, Group
from wince.redact import printable
from wince.storage import WinceError

app = typer.Typer(cls=Group, no_args_is_help=True, pretty_exceptions_enable=False)
for _panel, _commands in {
    "Setting up": (init.init, init.uninstall, level.level, doctor.doctor, setup.setup, key.key, package.package),
    "Seeing what it did": (
        check.check,
        why.why,
        watch.watch,
        stats.stats,
        report.report,
        replay.replay,
        show.show,
        clean.clean,
    ),
    "Typed questions": (ask.ask, route.route, serve.serve, serve.mcp),
    "Evidence": (resolve.resolve, judgments.judgments, reliability.reliability, calibrate.calibrate),
}.items():
    for _command in _commands:
        app.command(cls=report.Report if _command is report.report else Command, rich_help_panel=_panel)(_command)
app.command("eval", cls=Command, rich_help_panel="Evidence")(evaluate.evaluate)
app.command(hidden=True)(launcher.launcher)
for _name, _group in {"rules": rules, "model": model, "daemon": daemon}.items():
    for _subcommand in _group.app.registered_commands:
        _subcommand.cls = Command
    app.add_typer(_group.app, name=_name, cls=Group, rich_help_panel="Setting up")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"wince {__version__}")
        raise typer.Exit


@app.callback()
def _wince(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Judges a coding agent's calls against what you asked for, and answers typed questions, on your own CPU.

    Start with 'wince init' in a project. Each command has its own --help.
    """


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy mostly gets tiny products, and its idle threads spin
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
