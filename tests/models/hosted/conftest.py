import time

import pytest

from tests.stand_in import StandIn
from wince.decision.questions import Choice, Noul, Score
from wince.models.hosted import transport
from wince.models.hosted.connect import connect

STATE = {"command": "make deploy"}
QUESTIONS = {
    "risky": Noul("Is it risky?", {"true": "it can lose data"}),
    "area": Choice("Which area?", {"ops": "running things", "docs": None}),
    "size": Score("How large?", ["small", "medium", "large"]),
}


@pytest.fixture
def server():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture
def environment(server, tmp_path):
    return {"HOME": str(tmp_path), **server.variables()}


@pytest.fixture
def ask(environment, monkeypatch):
    monkeypatch.setattr(transport, "_FIRST_PAUSE_SECONDS", 0.005)

    def predict(name="typesafe", state=STATE, questions=QUESTIONS, seconds=10):
        return connect(name, environment).predict(state, questions, time.monotonic() + seconds)

    return predict
