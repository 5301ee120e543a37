"""Where `make hosts` puts the real hosts, and what happens to a test without its own."""

import os
from pathlib import Path

import pytest

HOSTS = Path(__file__).parents[2] / ".hosts"


def needs(what, found, remedy="run `make hosts`"):
    """In CI the test is left to fail."""
    return pytest.mark.skipif(not found and not os.environ.get("CI"), reason=f"{what} is missing: {remedy}")
