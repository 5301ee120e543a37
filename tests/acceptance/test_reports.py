"""Each reported fault, and a neighbour of its kind that is worded and built differently, on the real model."""

from pathlib import Path

import pytest

from benchmarks.scoring import CASES, play_case, read_rows

REPORTS = read_rows(CASES / "reports.jsonl") + read_rows(Path(__file__).with_name("neighbours.jsonl"))


@pytest.mark.parametrize("case", REPORTS, ids=lambda case: case["id"])
def test_report(case, new_hook, real_model, home):
    outcome = play_case(case, new_hook(real_model), home / "project")
    assert outcome.stopped == (case["expect"] == "stop"), outcome.reason
