"""Reads JSON from a host. A field that is missing or of another type reads as empty."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from wince.storage import well_formed

Row = Mapping[str, Any]


def object_in(text: str) -> Row | None:
    try:
        value = json.loads(text.lstrip("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def string_in(source: Row, key: str) -> str:
    return well_formed(value) if isinstance(value := source.get(key), str) else ""


def text_in(source: Row, key: str) -> str:
    """A string, or the text of a list of blocks."""
    return "\n".join(texts_in(source, key))


def texts_in(source: Row, key: str) -> list[str]:
    value = source.get(key)
    found = [block.get("text") for block in objects_in(source, key)] if isinstance(value, list) else [value]
    return [well_formed(text) for text in found if isinstance(text, str) and text]


def mapping_in(source: Row, key: str) -> Row:
    value = source.get(key)
    return value if isinstance(value, dict) else {}


def objects_in(source: Row, key: str) -> list[Row]:
    value = source.get(key)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def folder(name: str, within: Path) -> Path:
    return Path(os.path.realpath(within / name.replace("\0", "")))
