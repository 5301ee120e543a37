"""A quick look at the end of a transcript, within a hook's deadline."""

import os
from pathlib import Path


def marked_lines(transcript: Path, size: int, *marks: bytes) -> list[bytes]:
    """Those in the last `size` bytes that hold any of the marks. None at all if the file cannot be read."""
    try:
        if not transcript.is_file():
            return []
        with transcript.open("rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - size))
            return [line for line in file if any(mark in line for mark in marks)]
    except (OSError, ValueError):
        return []
