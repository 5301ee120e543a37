import pytest

from wince.service import control


@pytest.fixture
def developer(person, model_home, monkeypatch):
    """Has the model, but never ran `wince init`. These tests share one daemon."""
    monkeypatch.setenv("WINCE_HOME", str(model_home))
    monkeypatch.setenv("WINCE_DEADLINE", "8")


@pytest.fixture(scope="module", autouse=True)
def _daemon_stops(model_home):
    yield
    control.stop(model_home)
