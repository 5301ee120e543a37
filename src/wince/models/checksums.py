"""Shows whether a prepared model's files are still as they were written."""

import json
import zlib
from pathlib import Path

FILE_NAME = "checksums.json"


def write(folder: Path) -> None:
    sums = {file.name: _checksum(file) for file in folder.iterdir() if file.name != FILE_NAME}
    (folder / FILE_NAME).write_text(json.dumps(sums))


def verify(folder: Path) -> None:
    """Version 0.1 wrote none."""
    if (folder / FILE_NAME).exists():
        for name, expected in json.loads((folder / FILE_NAME).read_bytes()).items():
            if _checksum(folder / name) != expected:
                raise ValueError(f"{name} is damaged")


def _checksum(file: Path) -> int:
    total = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            total = zlib.crc32(block, total)
    return total
