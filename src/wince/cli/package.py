"""`wince package NAME`."""

from pathlib import Path
from typing import Annotated

import typer

import wince
from wince.storage import WinceError


def _folders() -> dict[str, Path]:
    return {one.parent.name: one.parent for one in Path(wince.__file__).parent.glob("packages/*/package.json")}


def package(
    name: Annotated[str, typer.Argument(help="Such as ai-sdk.", autocompletion=lambda: sorted(_folders()))],
) -> None:
    """Print the folder of a JavaScript package that ships with Wince.

    Example:
    $ npm pack "$(wince package ai-sdk)"
    """
    if name not in (folders := _folders()):
        raise WinceError(f"there is no package named {name!r}. Use one of {', '.join(sorted(folders))}")
    print(folders[name])
