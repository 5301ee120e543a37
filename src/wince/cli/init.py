"""`wince init` and `wince uninstall`."""

import inspect
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from wince import config
from wince.cli.common import ensure_model, say, warn
from wince.cli.replay import first_look
from wince.config import project_folder
from wince.config.keys import Config
from wince.installing import mcp_entry
from wince.installing.installer import Installer, Place, Scope
from wince.installing.registry import DEFAULT, HOSTS
from wince.ledger import rescue
from wince.models import base
from wince.service import control, launcher
from wince.storage import WinceError, data_home

Global = Annotated[bool, typer.Option("--global", help="For every project, in your own settings.")]
Local = Annotated[bool, typer.Option("--local", help="For you alone in this project.")]
Mcp = Annotated[bool, typer.Option("--mcp", help="Also give the agent Wince's MCP tools. The scope lock implies it.")]
All = Annotated[bool, typer.Option("--all", help="Every host on this machine.", rich_help_panel="Hosts")]


def _with_host_flags(command: Any) -> Any:
    """Typer reads options from the signature, so `**named` is spelt out there as a flag for each host."""
    signature = inspect.signature(command)
    parameters = list(signature.parameters.values())[:-1]
    for name, host in HOSTS.items():
        text = f"{host.TITLE}, the default." if name == DEFAULT else f"{host.TITLE}."
        flag = command.__annotations__[name] = Annotated[
            bool, typer.Option(f"--{name}", help=text, rich_help_panel="Hosts")
        ]
        parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=False, annotation=flag))
    command.__signature__ = signature.replace(parameters=parameters)
    return command


@_with_host_flags
def init(everywhere: Global = False, local: Local = False, mcp: Mcp = False, every: All = False, **named: bool) -> None:
    """Add Wince to your coding agent, and fetch the model.

    It is safe to repeat. Run it again after you upgrade or move Wince.

    Examples:
    $ wince init
    $ wince init --codex --global
    $ wince init --all
    """
    place = _place(everywhere, local, mcp)
    hosts = _chosen(named, every, place)
    if not hosts:
        flags = ", ".join(f"--{name}" for name in HOSTS)
        raise WinceError(f"no host was found on this machine. Install one, or name it: {flags}")
    launcher.install(place.home)
    mcp_entry.install_launcher(place.home)
    done = _each(hosts, lambda host: host.install(place))
    if done:
        if aside := rescue.make_sound(place.home):
            warn(f"the ledger was damaged, and is kept as {aside}. Check `wince rules` for lost rules.")
        _start(place.home)
        _prepare_gates(place)
        if place.settings.effort and any(host.SETS_EFFORT for host in done):
            _prepare_effort(place)
        for folder in base.outdated(place.home):
            shutil.rmtree(folder, ignore_errors=True)
        say(f"The model is ready and the daemon is running. Go on using {_titles(done)} as before.")
        first_look()
    _report_failures(hosts, done, "is not set up")


@_with_host_flags
def uninstall(everywhere: Global = False, local: Local = False, every: All = False, **named: bool) -> None:
    """Take Wince out of your coding agent's settings.

    Without --global, only in this project. Your other settings and your data stay.
    """
    place = _place(everywhere, local)
    hosts = _chosen(named, every, place) or [HOSTS[DEFAULT]]
    done = _each(hosts, lambda host: host.uninstall(place))
    remaining = {name: host for name, host in HOSTS.items() if host.is_installed(place)}
    for name, host in remaining.items():
        if host not in hosts:
            say(f"Wince remains in {host.TITLE}: see `wince uninstall --{name}`.")
    if not remaining:
        control.stop(place.home)
    _report_failures(hosts, done, "may still have Wince")


def _place(everywhere: bool, local: bool, mcp: bool = False) -> Place:
    if everywhere and local:
        raise typer.BadParameter("choose either --global or --local")
    scope: Scope = "global" if everywhere else "local" if local else "project"
    project = project_folder()
    return Place(data_home(), project, config.load(project, os.environ), scope, mcp)


def _chosen(named: dict[str, bool], every: bool, place: Place) -> list[Installer]:
    if not every and not any(named.values()):
        return [HOSTS[DEFAULT]]
    return [host for name, host in HOSTS.items() if named[name] or (every and _is_found(host, place))]


def _is_found(host: Installer, place: Place) -> bool:
    return host.is_present() or host.is_installed(place)


def _each(hosts: list[Installer], change: Callable[[Installer], Iterator[str]]) -> list[Installer]:
    """The hosts in which the change was made. One's broken file does not hold up the others."""
    done = []
    for host in hosts:
        try:
            for line in change(host):
                say(line)
            done.append(host)
        except (WinceError, OSError) as error:
            if len(hosts) == 1:
                raise
            warn(f"{host.TITLE}: {error}.")
    return done


def _report_failures(hosts: list[Installer], done: list[Installer], state: str) -> None:
    if failed := [f"{host.TITLE} {state}" for host in hosts if host not in done]:
        raise WinceError(f"{', and '.join(failed)}. Mend what is named above, and run this again")


def _titles(hosts: list[Installer]) -> str:
    *others, last = (host.TITLE for host in hosts)
    return f"{', '.join(others)} and {last}" if others else last


def _start(home: Path) -> None:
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


def asks_locally(settings: Config) -> bool:
    return any(name.partition(":")[0] == "local" for name in settings.model)


def needs_questions(settings: Config) -> bool:
    """Whether hooks will ask the local model for typed questions, which they never wait to have built."""
    return asks_locally(settings) and (settings.scope_lock or settings.injection_guard)


def _prepare_gates(place: Place) -> None:
    from wince.gates import corpus

    if place.settings.principles_review:
        try:
            corpus.load(corpus.places(place.project, Path.home(), place.settings))
        except WinceError as error:
            warn(f"{error}. Until then, every write asks.")
    if needs_questions(place.settings):
        try:
            ensure_model(place.home, tuned=base.GENERAL)
        except WinceError:
            warn("LIMITED: the guard is ready, but the scope lock and the injection guard lack their model.")
            raise


def _prepare_effort(place: Place) -> None:
    """The guard is whole without it, so a failure is only told."""
    if asks_locally(place.settings):
        try:
            ensure_model(place.home, tuned=base.GENERAL)
        except WinceError as error:
            warn(f"effort for each prompt lacks its model: {error}. Then run `wince model pull local`.")
