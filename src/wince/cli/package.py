"""`wince package NAME`."""

from pathlib import Path
from typing import Annotated

import typer

import wince
from wince.storage import WinceError


def package(name: Annotated[str, typer.Argument(help="Such as ai-sdk.")]) -> None:
    """Print the folder of a JavaScript package that ships with Wince, for `npm pack` or `pi install`."""
    folders = {one.parent.name: one.parent for one in Path(wince.__file__).parent.glob("packages/*/package.json")}
    if name not in folders:
        raise WinceError(f"there is no package named {name!r}. Use one of {', '.join(sorted(folders))}")
    print(folders[name])
