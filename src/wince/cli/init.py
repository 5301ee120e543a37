"""`wince init` and `wince uninstall`."""

from typing import Annotated

import typer

from wince.cli.common import ensure_model, say, warn
from wince.config import project_folder
from wince.hosts import claude_settings
from wince.ledger.store import Ledger
from wince.models import base
from wince.service import control, launcher
from wince.storage import WinceError, data_home

Global = Annotated[bool, typer.Option("--global", help="For every project: ~/.claude/settings.json.")]
Local = Annotated[bool, typer.Option("--local", help="For you alone in this project: .claude/settings.local.json.")]


def _scope(everywhere: bool, local: bool) -> str:
    if everywhere and local:
        raise typer.BadParameter("choose either --global or --local")
    return "global" if everywhere else "local" if local else "project"


def init(everywhere: Global = False, local: Local = False) -> None:
    """Add Wince's hooks to Claude Code, fetch the model and start the daemon. Safe to repeat."""
    home, path = data_home(), claude_settings.files(project_folder())[_scope(everywhere, local)]
    claude_settings.read(path)  # a broken file is reported before anything is written
    launcher.install(home)
    changed = claude_settings.install(path, launcher.hook_command(home))
    say(f"Hooks {'added to' if changed else 'already in'} {path}")
    Ledger.open(home).close()
    try:
        was_prepared = base.STANCE.is_prepared(home)
        ensure_model(home)
        status = control.start(home)
        if was_prepared and not status.model:
            ensure_model(home, rebuild=True)
            status = control.start(home)
        if not status.model:
            raise WinceError(status.problem)
    except WinceError:
        warn("LIMITED: the hooks are in place, but without the model they only ask about irreversible calls.")
        raise
    say("The model is ready and the daemon is running. Go on using Claude Code as before.")


def uninstall(everywhere: Global = False, local: Local = False) -> None:
    """Take Wince's hooks out of this project's settings, and nothing else. Your ledger and config stay."""
    files, scope = claude_settings.files(project_folder()), _scope(everywhere, local)
    chosen = [files["project"], files["local"]] if scope == "project" else [files[scope]]
    removed = [path for path in chosen if claude_settings.uninstall(path)]
    say("\n".join(f"Hooks removed from {path}" for path in removed) or f"No hooks of Wince's in {chosen[0]}")
    remaining = [
        name for name, path in files.items() if path.is_file() and claude_settings.MARKER.encode() in path.read_bytes()
    ]
    for name in remaining:
        say(f"Hooks remain in {files[name]}: run `wince uninstall{'' if name == 'project' else f' --{name}'}`.")
    if not remaining:
        control.stop(data_home())
