"""Runs one benchmark as a program."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any


def run(figures: Callable[..., object], about: str | None, **flags: dict[str, Any]) -> None:
    """Prints the figures as JSON. Each of `flags` is a parameter of theirs, with what argparse needs to know of it."""
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("--public", type=Path, help="the folder of public data that docs/model-card.md describes")
    for name, options in flags.items():
        parser.add_argument(f"--{name}", **options)
    print(json.dumps(figures(**vars(parser.parse_args()))))
