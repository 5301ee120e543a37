"""`wince init` and `wince uninstall`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from wince import config
from wince.cli.common import ensure_model, say, warn
from wince.cli.replay import first_look
from wince.config import project_folder
from wince.config.keys import Config
from wince.hosts import claude_mcp, claude_settings
from wince.ledger.store import Ledger
from wince.models import base
from wince.service import control, launcher
from wince.storage import WinceError, data_home

Global = Annotated[bool, typer.Option("--global", help="For every project: ~/.claude/settings.json.")]
Local = Annotated[bool, typer.Option("--local", help="For you alone in this project: .claude/settings.local.json.")]
Mcp = Annotated[bool, typer.Option("--mcp", help="Also register `wince mcp`, as is done anyway with `scope_lock` on.")]


def _scope(everywhere: bool, local: bool) -> str:
    if everywhere and local:
        raise typer.BadParameter("choose either --global or --local")
    return "global" if everywhere else "local" if local else "project"


def init(everywhere: Global = False, local: Local = False, mcp: Mcp = False) -> None:
    """Add Wince's hooks to Claude Code, fetch the model and start the daemon. Safe to repeat."""
    home, project, scope = data_home(), project_folder(), _scope(everywhere, local)
    path, registry = claude_settings.files(project)[scope], claude_mcp.registries(project)[scope]
    settings = config.load(project, os.environ)
    claude_settings.read(path)  # a broken file is reported before anything is written
    registered = registry.entry() if mcp or settings.scope_lock or registry.may_hold_ours() else None
    launcher.install(home)
    claude_mcp.install_launcher(home)
    changed = claude_settings.install(path, launcher.hook_command(home))
    say(f"Hooks {'added to' if changed else 'already in'} {path}")
    if mcp or settings.scope_lock or claude_mcp.is_ours(registered):
        _register(registry, home)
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
    _prepare_gates(settings, project, home)
    say("The model is ready and the daemon is running. Go on using Claude Code as before.")
    first_look()


def needs_questions(settings: Config) -> bool:
    """Whether hooks will ask the local model for typed questions, which they never wait to have built."""
    is_local = any(name.partition(":")[0] == "local" for name in settings.model)
    return is_local and (settings.scope_lock or settings.injection_guard)


def _register(registry: claude_mcp.Registry, home: Path) -> None:
    if registry.install(claude_mcp.entry_for(home)):
        approval = ", and approve it when asked" if registry.is_shared else ""
        say(f"MCP server added to {registry.path}. Restart Claude Code{approval}.")
    elif claude_mcp.is_ours(registry.entry()):
        say(f"MCP server already in {registry.path}")
    else:
        say(f"{registry.path} has your own server named wince, which was left alone. See that it runs `wince mcp`.")


def _prepare_gates(settings: Config, project: Path, home: Path) -> None:
    from wince.gates import corpus

    if settings.principles_review:
        try:
            corpus.load(corpus.places(project, Path.home(), settings))
        except WinceError as error:
            warn(f"{error}. Until then, every write asks.")
    if needs_questions(settings):
        try:
            ensure_model(home, tuned=base.GENERAL)
        except WinceError:
            warn("LIMITED: the guard is ready, but the scope lock and the injection guard lack their model.")
            raise


def uninstall(everywhere: Global = False, local: Local = False) -> None:
    """Take Wince's hooks and MCP server out of this project's settings, and nothing else. Your data stays."""
    files, scope = claude_settings.files(project_folder()), _scope(everywhere, local)
    scopes = ["project", "local"] if scope == "project" else [scope]
    chosen = [files[name] for name in scopes]
    removed = [path for path in chosen if claude_settings.uninstall(path)]
    say("\n".join(f"Hooks removed from {path}" for path in removed) or f"No hooks of Wince's in {chosen[0]}")
    for registry in map(claude_mcp.registries(project_folder()).__getitem__, scopes):
        if registry.may_hold_ours() and registry.uninstall():
            say(f"MCP server removed from {registry.path}")
    remaining = [
        name for name, path in files.items() if path.is_file() and claude_settings.MARKER.encode() in path.read_bytes()
    ]
    for name in remaining:
        say(f"Hooks remain in {files[name]}: run `wince uninstall{'' if name == 'project' else f' --{name}'}`.")
    if not remaining:
        control.stop(data_home())
