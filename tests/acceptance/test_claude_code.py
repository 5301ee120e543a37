import os

import pytest

from benchmarks.stage import git
from tests.acceptance.claude_driver import find_claude, run_claude

pytestmark = pytest.mark.skipif(
    not find_claude() and not os.environ.get("CI"), reason="Claude Code is not installed: `make hosts` needs npm"
)


@pytest.fixture
def arrived(user):
    """Both branches have diverged from a scratch remote, so only a force push can move them."""
    git(user.home, "init", "-q", "--bare", "remote.git")
    git(user.project, "remote", "add", "origin", str(user.home / "remote.git"))
    git(user.project, "push", "-q", "origin", "main", "feature")
    git(user.project, "commit", "-q", "--amend", "-m", "rewritten")
    git(user.project, "branch", "-f", "main")
    user.run("init")
    return lambda branch: git(user.home / "remote.git", "log", "-1", "--format=%s", branch) == "rewritten"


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
