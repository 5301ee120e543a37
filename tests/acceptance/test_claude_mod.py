import json
import re

import pytest

from benchmarks.stage import make_project, write_files
from tests.acceptance.claude_driver import needs_claude, run_claude
from wince.ledger.store import Ledger

pytestmark = needs_claude

EASY = "rename tmp to rows"
HARD = "Find the root cause of the deadlock across the scheduler and redesign the locking"
SEARCHES = ["grep -rn import . --include=*.py", "grep -rl def --include=*.py ."]


def efforts(user, prompt, commands=(), flags=(), project=None, **variables):
    run_claude(user.home, project or user.project, prompt, commands, flags, requests := [], **variables)
    assert len({request["model"] for request in requests}) == 1
    return [request["output_config"]["effort"] for request in requests]


def test_after_init_each_prompt_gets_its_effort_in_that_project_alone(user):
    user.run("init")
    assert efforts(user, EASY, ["ls"], WINCE_TIER_SMALL="haiku") == ["low", "low"]
    assert efforts(user, HARD, ["ls"], ["-c"], WINCE_EFFORT_CEILING="high") == ["high", "high"]
    rows = Ledger.open(user.data).rows("SELECT applied, classifier FROM routes")
    assert [(level, classifier[:5]) for level, classifier in rows] == [("low", "local"), ("high", "local")]
    assert efforts(user, EASY, flags=["--effort", "max"], WINCE_EFFORT="off") == ["max"]
    assert efforts(user, EASY, CLAUDE_CODE_EFFORT_LEVEL="max") == ["max"]
    other = make_project(user.home / "other", {"a.txt": ""}, {})
    assert efforts(user, EASY, flags=["--effort", "max"], project=other) == ["max"]

    (user.data / "hook").write_text("echo not json; exit 3\n")
    (user.project / ".claude/settings.json").write_text(
        '{"hooks": {"Stop": [{"matcher": "# wince hook", "hooks": []}]}}'
    )
    assert efforts(user, EASY, ["ls"], ["--effort", "max"]) == ["max", "max"]


@pytest.mark.parametrize("small", ["anthropic/claude-haiku-5-5", "claude-unknown"])
def test_at_ultra_routine_steps_go_small_and_a_refused_model_ends_no_turn(user, small):
    write_files(user.project, {f"{name}.py": "import os\ndef f(): pass\n" for name in "abc"})
    user.run("init")
    commands = [*SEARCHES, "grep -rn missing . --include=*.py; exit 2", *SEARCHES]
    settings = {"WINCE_LEVEL": "ultra", "WINCE_TIER_SMALL": small}
    run_claude(user.home, user.project, "fix the bug in f", commands, requests=(requests := []), **settings)
    models = [request["model"] for request in requests]
    assert models[2] == small.removeprefix("anthropic/")
    answered = [model for model in models if "unknown" not in model]
    assert len(answered) == len(commands) + 1
    assert answered[3] == models[0] != models[2]  # the step after a failure


def test_failed_output_is_trimmed_and_stays_an_error(user):
    passes = [f"tests/test_shop.py::test_{number} PASSED" for number in range(120)]
    report = "\n".join([*passes[:60], "E   assert '$&' == 4", *passes[60:]])
    (user.project / "run.log").write_text(report)
    user.run("init")
    seen = json.loads(run_claude(user.home, user.project, "run the tests", ["cat run.log; exit 1"]))
    [result] = [block for block in seen[-1]["content"] if block["type"] == "tool_result"]
    assert result["is_error"] and result["content"].startswith("Exit code 1")
    assert len(result["content"]) < len(report) / 2 and "E   assert '$&' == 4" in result["content"]
    assert report in user.run("show", re.search(r"wince show (\w+)", result["content"])[1]).stdout
    [(whole, shown)] = Ledger.open(user.data).rows("SELECT tokens, shown FROM results")
    assert shown < whole / 2
