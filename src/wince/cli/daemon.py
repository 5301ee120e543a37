"""`wince daemon start|stop|status`."""

import typer

from wince.cli.common import say
from wince.service import control
from wince.storage import data_home

app = typer.Typer(no_args_is_help=True, help="Start or stop the daemon, which hooks start as needed.")


def described(status: control.Status | None) -> str:
    if status is None:
        return "not running"
    model = "model loaded" if status.model else f"LIMITED: {status.problem}; run `wince init`"
    return f"running (pid {status.pid}, version {status.version}), {model}"


@app.command()
def start() -> None:
    """Start the daemon and wait for its model."""
    say(described(control.start(data_home())))


@app.command()
def stop() -> None:
    """Stop the daemon. Nothing is lost."""
    say("stopped" if control.stop(data_home()) else "not running")


@app.command()
def status() -> None:
    """Say whether the daemon is running. Exits 1 if it is not."""
    running = control.status(data_home())
    say(described(running))
    raise typer.Exit(0 if running else 1)
