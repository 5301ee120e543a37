"""The client against `jevcompat mock`, which someone else wrote from the protocol."""

import contextlib
import threading

import pytest
from jevcompat import mock

from wince.decision.model import ModelError
from wince.decision.questions import Choice, Noul, Score

STATE = ["a list", {"of": "things"}]
# These reach for every liberty that the protocol gives, so that each fault has something to break.
QUESTIONS = {
    "odd id!": Noul(None, {"true": "it is urgent"}),
    "drink": Choice({"pick": "one"}, {"Café": None, "Tea": "leaves"}),
    "many": Choice("Which?", {f"n{number}": "a number" for number in range(65)}),
    "level": Score("How much?", [f"level {number}" for number in range(6)]),
}
REFUSED = {
    "wrong-route": "404",
    "xssi-200": "not answer in JSON",
    "auth-rejects-header": "401",
    "auth-x-api-key": "403",
    "reject-array-state": "422 .body.state",
    "reject-jev-latest": "404 .Model not served",
    "first-question-only": "lack",
    "strict-ids": "422",
    "nfd-keys": "not asked for",
    "string-only-text": "422",
    "noul-two-sided": "422",
    "noul-needs-instructions": "422",
    "no-null-description": "422",
    "cap-64": "422",
    "cap-5-levels": "422",
    "extra-answer": "not asked for",
    "boolean-type": "has the type",
    "noul-range": "from 0 to 1",
    "choice-key-case": "not asked for",
    "choice-sum": "sum to",
    "choice-second": "not its most probable",
    "score-keys-1-based": "not asked for",
    "score-sum": "sum to 0.8",
    "score-argmax": "have the mean",
}
UNDETECTABLE = {"id-leaks", "batch-leaks", "order-leaks"}
"""These change the probabilities and leave them valid. Every other fault leaves them as they were."""


@contextlib.contextmanager
def serving(*faults, **settings):
    server = mock.make_server(mock.MockConfig(faults=frozenset(faults), **settings))
    threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


@pytest.fixture
def against(ask, environment):
    def predict(*faults, model="", **settings):
        with serving(*faults, **settings) as url:
            environment["WINCE_TYPESAFE_URL"] = url
            return ask(f"typesafe:{model}", STATE, QUESTIONS)

    return predict


@pytest.mark.parametrize("fault", mock.FAULTS)
def test_each_fault(against, environment, fault):
    key = None if fault == "auth-rejects-header" else environment["TYPESAFE_API_KEY"]
    if fault in REFUSED:
        with pytest.raises(ModelError, match=REFUSED[fault]):
            against(fault, key=key)
        return
    prediction = against(fault, key=key)
    assert [sum(one) for one in prediction.distributions.values()] == pytest.approx([1] * len(QUESTIONS))
    assert (prediction.distributions == against().distributions) == (fault not in UNDETECTABLE)


def test_no_fault(against):
    prediction = against()
    assert (prediction.model, prediction.output_tokens, prediction.warnings) == ("typesafe:jevcompat-mock-0.1", 8, ())
    assert [len(one) for one in prediction.distributions.values()] == [2, 2, 65, 6]
    assert REFUSED.keys() <= mock.FAULTS.keys()


@pytest.mark.parametrize("faults", [(), ("text-errors",), ("error-flat",)])
def test_the_message_is_found_in_any_shape_of_error(against, faults):
    with pytest.raises(ModelError, match=r"400 \(Unknown model: other\)"):
        against(*faults, model="other")


@pytest.mark.parametrize("faults", [(), ("auth-invalid-403-text",)])
def test_a_wrong_key(against, faults):
    with pytest.raises(ModelError, match=r"401.*TYPESAFE_API_KEY.*`wince key typesafe`"):
        against(*faults, key="another")
