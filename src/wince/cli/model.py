"""`wince model`."""

import json
import os
import shutil
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from wince.cli.common import ensure_model, say
from wince.models.base import GENERAL, STANCE
from wince.models.progress import progress_bars
from wince.service import control
from wince.storage import WinceError, data_home

app = typer.Typer(no_args_is_help=True, help="List, fetch and export decision models.")


class Precision(StrEnum):
    INT8 = "int8"
    FP32 = "fp32"


def _pullable() -> list[str]:
    from wince.models import names

    return ["guard", names.LOCAL, *names.LAYA]


def _rows() -> Iterator[dict[str, Any]]:
    from wince.models.laya import store

    ready = GENERAL.is_prepared(data_home())
    yield {"name": "local", "present": ready, "path": str(GENERAL.folder(data_home())) if ready else None}
    for variant in store.VARIANTS:
        for precision in store.PRECISIONS:
            folder = store.find(variant, precision, os.environ)
            yield {"name": f"laya:{variant}:{precision}", "present": bool(folder), "path": folder and str(folder)}


@app.command("list")
def show(as_json: Annotated[bool, typer.Option("--json", help="Print one JSON array.")] = False) -> None:
    """Show each model, and where it is if it is here."""
    rows = list(_rows())
    if as_json:
        print(json.dumps(rows))
        return
    width = max(len(row["name"]) for row in rows)
    for row in rows:
        say(f"{row['name']:{width}}  {row['path'] or 'not pulled'}")
    say("`wince setup` shows the hosted models.")


@app.command()
def pull(
    name: Annotated[
        str,
        typer.Argument(help="Such as guard, local, laya:multilingual or laya:english:fp32.", autocompletion=_pullable),
    ],
    precision: Annotated[
        Precision | None, typer.Option(metavar="int8|fp32", help="int8, unless the name ends in another.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Build it again, as when it is damaged.")] = False,
) -> None:
    """Make a model ready to use, downloading it if it is not here."""
    from wince.models.laya import store

    if tuned := {"local": GENERAL, "guard": STANCE}.get(name):
        if precision is Precision.FP32:
            raise WinceError(f"{name} comes in int8 only. Leave --precision out")
        ensure_model(data_home(), force, tuned)
        if tuned is STANCE:
            control.start(data_home())  # which replaces a daemon that began without it
        say(f"{name} is ready in {tuned.folder(data_home())}")
        return
    if not (parsed := store.parse_name(name)):
        raise WinceError(f"there is no model {name!r} to pull. Name one of {', '.join(_pullable())}")
    variant, named = parsed
    if precision and precision != named and name.endswith(f":{named}"):
        raise WinceError(f"{name} and --precision {precision} disagree. Give the precision once")
    chosen = precision.value if precision else named
    if force:
        shutil.rmtree(store.cached(variant, chosen, os.environ), ignore_errors=True)
    with progress_bars() as progress:
        folder = store.obtain(variant, chosen, os.environ, progress)
    say(f"laya:{variant}:{chosen} is ready in {folder}")


@app.command()
def export(
    checkpoint: Annotated[Path, typer.Argument(help="A folder with rl_agent_config.json and model.safetensors.")],
    output: Annotated[Path, typer.Argument(help="A new or empty folder, or an earlier export.")],
    precision: Annotated[
        Precision, typer.Option(metavar="int8|fp32", help="fp32 matches Laya; int8 is smaller and faster.")
    ] = Precision.INT8,
) -> None:
    """Turn a Laya checkpoint into ONNX."""
    from wince.models.laya import store

    with progress_bars() as progress:
        store.export(checkpoint, output, precision.value, progress)
    say(f"exported to {output} in {precision}. Set WINCE_MODELS to that folder to use it")
