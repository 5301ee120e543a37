"""A host's JSON file, which is also the user's: a broken one is never overwritten, and its indent is kept."""

import json
import re
from pathlib import Path
from typing import Any

from wince import mistakes
from wince.storage import WinceError, decode, write_atomically


def read(path: Path) -> Any:
    """A file that is missing or blank reads as an empty object."""
    text = _text(path)
    try:
        return json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        raise WinceError(
            f"{path} is not valid JSON ({mistakes.in_json(error)}). Mend it and try again; it was left as it is"
        ) from None


def write(path: Path, settings: dict[str, Any], mode: int = 0o644) -> None:
    indent = re.search(r'^([ \t]+)"', _text(path), re.MULTILINE)
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    write_atomically(path, text.encode("utf-8", "backslashreplace"), mode)  # it can hold half a surrogate pair


def _text(path: Path) -> str:
    return decode(path.read_bytes()) if path.exists() else ""
