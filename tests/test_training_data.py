"""Nothing that is measured with may be trained on."""

import json
import re

from benchmarks.scoring import CASES, read_rows
from training.questions import own_examples


def words(state):
    return tuple(re.findall(r"\w+", json.dumps(state, ensure_ascii=False).lower()))


def test_no_test_state_is_among_the_training_questions():
    measured = {words(row["state"]) for file in CASES.glob("questions*.jsonl") for row in read_rows(file)}
    trained = {words(example.state) for example in own_examples()}
    assert len(measured) > 200
    assert len(trained) > 10_000
    assert measured & trained == set()
