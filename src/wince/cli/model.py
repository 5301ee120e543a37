"""`wince model`."""

import json
import os
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from wince.cli.common import say
from wince.models.progress import progress_bars
from wince.storage import WinceError

app = typer.Typer(no_args_is_help=True, help="List, fetch and export decision models.")


class Precision(StrEnum):
    INT8 = "int8"
    FP32 = "fp32"


def _laya_rows() -> Iterator[dict[str, Any]]:
    from wince.models.laya import store

    for variant in store.VARIANTS:
        for precision in store.PRECISIONS:
            folder = store.find(variant, precision, os.environ)
            yield {"name": f"laya:{variant}:{precision}", "present": bool(folder), "path": folder and str(folder)}


@app.command("list")
def show(as_json: Annotated[bool, typer.Option("--json", help="Print one JSON array.")] = False) -> None:
    """Show each model, and where it is if it is here."""
    rows = list(_laya_rows())
    if as_json:
        print(json.dumps(rows))
        return
    width = max(len(row["name"]) for row in rows)
    for row in rows:
        say(f"{row['name']:{width}}  {row['path'] or 'not pulled'}")


@app.command()
def pull(
    name: Annotated[str, typer.Argument(help="Such as laya:multilingual or laya:english:fp32.")],
    precision: Annotated[Precision | None, typer.Option(help="int8, unless the name ends in another.")] = None,
) -> None:
    """Make a model ready to use, downloading it if it is not here."""
    from wince.models.laya import store

    if not (parsed := store.parse_name(name)):
        known = ", ".join(f"laya:{variant}" for variant in store.VARIANTS)
        raise WinceError(f"there is no model {name!r} to pull. Name one of {known}")
    variant, named = parsed
    if precision and precision != named and name.endswith(f":{named}"):
        raise WinceError(f"{name} and --precision {precision} disagree. Give the precision once")
    chosen = precision.value if precision else named
    with progress_bars() as progress:
        folder = store.obtain(variant, chosen, os.environ, progress)
    say(f"laya:{variant}:{chosen} is ready in {folder}")


@app.command()
def export(
    checkpoint: Annotated[Path, typer.Argument(help="A folder with rl_agent_config.json and model.safetensors.")],
    output: Annotated[Path, typer.Argument(help="A new or empty folder, or an earlier export.")],
    precision: Annotated[
        Precision, typer.Option(help="fp32 matches Laya; int8 is smaller and faster.")
    ] = Precision.INT8,
) -> None:
    """Turn a Laya checkpoint into ONNX."""
    from wince.models.laya import store

    with progress_bars() as progress:
        store.export(checkpoint, output, precision.value, progress)
    say(f"exported to {output} in {precision}. Set WINCE_MODELS to that folder to use it")
