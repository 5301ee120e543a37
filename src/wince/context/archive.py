"""Whole results, redacted, for `wince show`."""

from pathlib import Path


class Archive:
    def __init__(self, home: Path | None) -> None:
        """With no folder, nothing is written."""

    def keep(self, text: str) -> str:
        """Returns the id, which depends only on the text."""
        raise NotImplementedError
