import json
import os
import signal
import subprocess

import pytest

from wince.decision.model import TooLongError
from wince.decision.questions import Choice, Request
from wince.models import chain
from wince.service import control, shared_models
from wince.service.pi import catalog
from wince.service.shared_models import SharingAsker

CAUSE = {"cause": Choice("What ran out?", {"memory": None, "disk space": None})}


def cause(state="write error: No space left on device"):
    return SharingAsker().answer(Request(state, CAUSE)).answers["cause"]


@pytest.mark.usefixtures("asking")
def test_the_daemon_holds_the_model_unless_it_is_frozen(general_home, home, monkeypatch):
    data = home / ("too-long-for-a-socket" * 5)
    data.mkdir()
    subprocess.run(["cp", "-al", general_home / "models", data], check=True)
    monkeypatch.setenv("WINCE_HOME", str(data))
    monkeypatch.setattr(chain, "_loaded", {})
    monkeypatch.setattr(shared_models, "_HEARD_SECONDS", 60)
    try:
        shared = cause()
        assert shared.choice == "disk space"
        with pytest.raises(TooLongError, match="tokens"):
            cause("word " * 40_000)
        control.stop(data)
        assert cause() == shared
        assert chain._loaded == {}

        os.kill(control.status(data, 60).pid, signal.SIGSTOP)
        monkeypatch.setattr(shared_models, "_HEARD_SECONDS", 0.2)
        assert cause() == shared
        assert len(chain._loaded) == 1
    finally:
        control.stop(data)


def test_the_catalog_of_the_pi_package_is_current():
    written = json.loads(catalog.FILE.read_bytes())
    assert written == catalog.catalog(), "run `python -m wince.service.pi.catalog`"
