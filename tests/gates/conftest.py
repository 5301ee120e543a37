import pytest

from wince.ledger.store import Ledger


@pytest.fixture
def ledger(home):
    return Ledger.open(home / ".wince")


@pytest.fixture
def hosted(stand_in):
    """Variables that make the stand-in both the `model` and, where a test asks, the `guard_model`."""
    return stand_in.variables() | {"WINCE_MODEL": "typesafe"}
