import json

import pytest

from wince.decision.questions import Choice, Noul, Score
from wince.models.hosted.outbound import redacted
from wince.models.hosted.providers import PROVIDERS
from wince.redact import MASK

FIRST, SECOND = "sk-live-hunter2aaaa", "sk-live-hunter2bbbb"


@pytest.mark.parametrize("name", PROVIDERS)
def test_no_secret_is_sent_and_answers_map_back(ask, server, name):
    state = {"log": [f"using {FIRST}"], "db": {"password": "hunter2"}, SECOND: 1}
    questions = {
        FIRST: Noul(f"Is {FIRST} live?", {"false": {"apiKey": "hunter2"}}),
        SECOND: Choice(None, {FIRST: None, SECOND: SECOND, MASK: None, "leaked_secret": "plain to see"}),
        MASK: Score([FIRST], [FIRST, SECOND, "neither"]),
    }
    distributions = ask(name, state, questions).distributions
    sent = json.dumps(server.requests[-1].body)
    assert "hunter2" not in sent
    assert "plain to see" in sent
    assert {name: len(one) for name, one in distributions.items()} == {FIRST: 2, SECOND: 4, MASK: 3}
    assert state["db"] == {"password": "hunter2"}


@pytest.mark.parametrize("label", ["password", "DB_PASS", "x-api-key", "clientSecret", "Authorization", "API key"])
def test_everything_under_a_secret_key_goes(label):
    given = {label: {"old": ["abc", 1234], "set": True, "new": None}}
    assert redacted(given) == {label: {"old": [MASK, MASK], "set": True, "new": None}}


def test_ordinary_values_stay():
    state = {"max_tokens": 4096, "author": "Ada", "key": "Enter", "passed": 3, "bypass": "no", "password": ""}
    assert redacted(state) == state


def test_keys_that_redact_alike_keep_their_values():
    assert list(redacted({FIRST: 1, SECOND: 2, MASK: 3}).values()) == [1, 2, 3]
