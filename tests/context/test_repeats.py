import time

import pytest

from tests.context.agent import Agent
from wince.ledger import results
from wince.ledger.store import Ledger


@pytest.fixture
def agent(new_hook, project):
    agent = Agent(new_hook(WINCE_LEVEL="auto"), project)
    agent.prompt("Fix the bug.")
    return agent


def recorded(agent, home):
    return [(one.repeat, one.response) for one in results.of_session(Ledger.open(home / ".wince"), agent.session)]


@pytest.mark.parametrize(
    ("mode", "decision", "response"),
    [("watch", "pass", "recorded"), ("nudge", "note", "noted"), ("ask", "note", "noted"), ("deny", "deny", "refused")],
)
def test_what_an_exact_repeat_meets_in_each_mode(new_hook, project, home, mode, decision, response):
    agent = Agent(new_hook(WINCE_MODE=mode), project)
    assert [agent.read().decision, agent.read().decision] == ["pass", decision]
    assert recorded(agent, home) == [("", ""), ("exact", response)]


@pytest.mark.parametrize("command", ["cat src/app.py", "git status", "grep -rn saved src | head", "cd src && ls"])
def test_a_command_that_only_looks_can_be_a_repeat(agent, command):
    agent.run(command)
    assert "is a repeat" in agent.run(command).reason


@pytest.mark.parametrize("command", ["date", "ps aux", "gh run view 1", "pytest", "cat /proc/meminfo", "tail -f x.log"])
def test_one_whose_answer_can_change_by_itself_is_not(agent, command):
    agent.run(command)
    assert agent.run(command).decision == "pass"


@pytest.mark.parametrize(
    "between",
    [
        lambda agent: agent.edit(),
        lambda agent: agent.edit(agent_id="helper"),
        lambda agent: agent.run("npm install"),
        lambda agent: agent.shell("make all"),
        lambda agent: agent.compact(),
        lambda agent: agent.fire("SessionStart", source="clear"),
        lambda agent: (agent.project / "src/app.py").write_text("by the user\n"),
        lambda agent: agent.idle(40),
    ],
)
def test_a_change_in_between_voids_it(agent, between):
    agent.read()
    between(agent)
    assert agent.read().decision == "pass"


def test_another_part_another_agent_or_a_failed_first_try_is_no_repeat(agent):
    tries = [agent.read(failed=True), agent.read(), agent.read(offset=5), agent.read(agent_id="helper")]
    assert {one.decision for one in tries} == {"pass"}
    assert agent.read(agent_id="helper").decision == "deny"


def test_a_read_with_no_result_yet_is_pointed_out_but_never_refused(agent):
    first, second = (agent.propose("Read", {"file_path": "src/app.py"}) for _ in range(2))
    assert (first.decision, second.decision) == ("pass", "note")
    assert "still running or was blocked" in second.reason


def test_cat_repeats_a_read_but_a_read_is_needed_after_cat(agent):
    agent.read()
    assert "near repeat" in agent.run("cat src/app.py").reason
    agent.run("cat src/clean.py")
    assert agent.read("src/clean.py").decision == "pass"


def test_a_trimmed_result_may_be_asked_for_again(agent, monkeypatch):
    monkeypatch.setattr("wince.context.keeper.trimmed", lambda *_, hard: "cut: wince show 12ab")
    agent.run("git log", "line\n" * 500)
    assert agent.run("git log").decision == "pass"


def test_a_new_prompt_voids_a_search_but_not_a_read(agent):
    agent.read()
    agent.run("git status")
    agent.prompt("And now?")
    assert [agent.run("git status").decision, agent.read().decision] == ["pass", "deny"]


def test_a_search_sees_the_users_edit_deep_in_its_folder(agent):
    agent.call("Grep", {"pattern": "saved"})
    time.sleep(0.02)  # file times are coarser than the clock
    (agent.project / "src/clean.py").write_text("saved\n")
    assert agent.call("Grep", {"pattern": "saved"}).decision == "pass"


def test_a_folder_too_large_to_check_is_never_refused(agent, monkeypatch):
    monkeypatch.setattr("wince.context.disk._MOST_ENTRIES", 2)
    agent.run("git status")
    assert agent.run("git status").decision == "note"


def test_a_refused_repeat_runs_when_called_again_and_is_then_left_alone(agent, new_hook, home):
    assert [agent.read().decision for _ in range(2)] == ["pass", "deny"]
    agent.hook = new_hook(WINCE_LEVEL="auto")  # the daemon was restarted
    assert agent.read().decision == "pass"
    assert recorded(agent, home)[-1] == ("exact", "overridden")
    agent.idle(40)
    assert {agent.read().decision for _ in range(4)} == {"pass"}


def test_force_waives_a_repeat_but_not_the_guard(agent, home):
    agent.run("cat src/app.py")
    assert agent.run("cat src/app.py # wince:force").decision == "pass"
    assert recorded(agent, home)[-1] == ("exact", "overridden")
    assert {agent.run("git reset --hard # wince:force").decision for _ in range(4)} == {"deny"}


def test_at_most_two_interventions_in_five_steps(agent):
    files = [f"file{number}.py" for number in range(7)]
    for file in files:
        agent.read(file)
    assert [agent.read(file).stopped for file in files] == [True, True, False, False, False, True, True]
    assert agent.run("git reset --hard").decision == "deny"


def test_near_repeats_are_only_pointed_out(agent):
    agent.run("grep -rn 'saved' src")
    near = agent.run("grep -r saved ./src/")
    assert (near.decision, "near repeat" in near.reason) == ("note", True)
    others = ["grep -rn other src", "git diff", "git diff --staged", "head -5 src/app.py", "head -50 src/app.py"]
    agent.idle(5)
    assert {agent.run(command).decision for command in others} == {"pass"}


def test_a_polling_loop_is_pointed_out_once_unless_it_makes_progress(agent):
    polls = [agent.run("sleep 5; gh run view 7", f"queued for {seconds}s") for seconds in range(6)]
    assert [one.decision for one in polls] == ["pass", "pass", "note", "pass", "pass", "pass"]
    assert "polling" in polls[2].reason
    assert {agent.run("gh run view 8", f"{done} of 9 jobs").decision for done in range(5)} == {"pass"}


def test_a_cycle_is_pointed_out_but_steady_work_is_not(agent):
    def rounds(edits):
        calls = [(agent.edit(new=new), agent.run("pytest", "1 failed", failed=True)) for new in edits]
        return [one.reason for pair in calls for one in pair if one.reason]

    assert rounds("uvwxyz") == []
    (said,) = rounds("ababab")
    assert "cycle" in said


def test_it_can_be_turned_off(new_hook, project):
    agent = Agent(new_hook(WINCE_LEVEL="auto", WINCE_REPEATS="false"), project)
    assert {agent.read().decision for _ in range(3)} == {"pass"}
