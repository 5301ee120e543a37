from tests.acceptance.claude_driver import needs_claude, run_claude

pytestmark = needs_claude


def test_a_repeats_note_the_rules_and_the_recap_reach_the_model(user):
    user.run("init")
    commands = ["cat src/app.py", "cat src/app.py", "echo more >> src/clean.py"]
    seen = run_claude(user.home, user.project, "Fix the typo. Do not rewrite history.", commands)
    assert seen.count("`cat src/app.py` is a repeat") == 1
    assert "rules that the user gave earlier" not in seen

    seen = run_claude(user.home, user.project, "Carry on.", flags=["-c"])
    assert '- \\"Do not rewrite history.\\" (a prompt)' in seen

    user.run("daemon", "stop")
    run_claude(user.home, user.project, "/compact", flags=["-c"])
    seen = run_claude(user.home, user.project, "Go on.", ["cat src/app.py"], ["-c"])
    assert "Read:\\n- `cat src/app.py`\\nEdited:\\n- `echo more >> src/clean.py`" in seen
    assert "is a repeat" not in seen
