"""How much ordinary code redaction masks, and how its time grows: `python -m benchmarks.redaction`."""

import sysconfig
import time
from pathlib import Path

from wince.redact import MASK, redact

_PACKAGES = ("httpx", "huggingface_hub", "sqlglot")
"""Installed with Wince. They speak of tokens, keys and passwords all the time."""
_HOSTILE = ("password=$", "token=a(", "token ", "://a:", "eyJ-", "Aa1", "mysql ", "-----BEGIN PRIVATE KEY-----")
_SIZE = 100_000


def _milliseconds(text: str) -> float:
    started = time.process_time()
    redact(text)
    return (time.process_time() - started) * 1000


def main() -> None:
    installed = Path(sysconfig.get_path("purelib"))
    files = [file for name in _PACKAGES for file in sorted((installed / name).glob("*.py"))]
    code = "".join(file.read_text("utf-8") for file in files)
    lines = redact(code).splitlines()
    print(f"code: {sum(MASK in line for line in lines)} of {len(lines):,} lines masked")
    print(f"code: {_milliseconds(code) / len(code) * _SIZE:.0f} ms for {_SIZE:,} characters")
    for unit in _HOSTILE:
        usual, tenfold = (_milliseconds(unit * (size // len(unit))) for size in (_SIZE, 10 * _SIZE))
        print(f"{unit!r} repeated: {usual:.0f} ms, and {tenfold:.0f} ms for ten times as much")


if __name__ == "__main__":
    main()
