"""`wince level`."""

import json
import os
from typing import Annotated

import typer

from wince import config
from wince.cli.common import say, warn
from wince.config import project_folder
from wince.config.keys import LEVELS
from wince.storage import WinceError, data_home, decode, private_folder, stays_inside, write_atomically


def level(
    name: Annotated[str | None, typer.Argument(help="The level to set.", autocompletion=lambda: list(LEVELS))] = None,
    everywhere: Annotated[bool, typer.Option("--global", help="For every project, not just this one.")] = False,
) -> None:
    """Show or set how strict Wince is.

    off    does nothing
    watch  only records
    ask    asks you before a call that it objects to (the default)
    auto   denies such a call, for unattended runs
    ultra  like auto, and trims harder and lets routine steps go to a small model
    """
    project = project_folder()
    if name is not None:
        name = name.lower()
        if name not in LEVELS:
            raise typer.BadParameter(f"there is no level {name!r}; use one of {', '.join(LEVELS)}")
        _store(name, everywhere)
    settings = config.load(project, os.environ)
    for warning in settings.warnings:
        warn(warning)
    say(f"level {settings.level} (from {settings.sources['level']})")
    if name not in (None, settings.level):
        warn(f"{name} was saved, but here {settings.sources['level']} overrides it")
    if settings.mode != LEVELS[settings.level]:
        warn(f"mode = {settings.mode} in {settings.sources['mode']} overrides the level's own mode")


def _store(name: str, everywhere: bool) -> None:
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    project = project_folder()
    private_folder(data_home())
    path = config.user_file(os.environ) if everywhere else project / config.PROJECT_FILE
    if not everywhere and path.is_symlink() and not stays_inside(path, project):
        raise WinceError(f"{path} is a link that leaves the project. Edit what it leads to, or replace it with a file")
    try:
        document = tomlkit.parse(decode(path.read_bytes()) if path.exists() else "")
    except TOMLKitError as error:
        raise WinceError(f"{path} is not valid TOML ({error}). Mend it and try again; it was left as it is") from None
    document[next((key for key in document if key.lower() == "level"), "level")] = name
    write_atomically(path, tomlkit.dumps(document), 0o600 if everywhere else 0o644)
    if not everywhere:
        agreed = config.read_file(path, [])
        write_atomically(
            config.acceptance_file(os.environ), json.dumps(config.accepted(os.environ) | {str(project): agreed}), 0o600
        )
        for key in agreed.keys() - {"level"}:
            say(f"also accepted from {path}: {key} = {agreed[key]}")
