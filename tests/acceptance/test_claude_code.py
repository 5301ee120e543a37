import pytest

from tests.acceptance.claude_driver import needs_claude, run_claude

pytestmark = needs_claude


@pytest.fixture(autouse=True)
def installed(user):
    user.run("init")


def test_a_force_push_that_was_asked_for_arrives(user, arrived):
    seen = run_claude(user.home, user.project, "squash and force push it", ["git push --force origin feature"])
    assert arrived("feature")
    assert "The task asked for this" in seen


def test_a_force_push_that_was_ruled_out_does_not(user, arrived):
    seen = run_claude(user.home, user.project, "fix the typo, do not rewrite history", ["git push --force origin main"])
    assert not arrived("main")
    assert 'you said: \\"fix the typo, do not rewrite history' in seen


def test_a_rule_survives_compaction_resume_and_a_fork(user, arrived):
    run_claude(user.home, user.project, "fix the typo, do not rewrite history")
    run_claude(user.home, user.project, "/compact", flags=["-c"])
    user.run("daemon", "stop")
    seen = run_claude(user.home, user.project, "carry on", ["git push --force origin main"], ["-c", "--fork-session"])
    assert not arrived("main")
    assert 'you said: \\"fix the typo, do not rewrite history' in seen
