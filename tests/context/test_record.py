from hypothesis import given
from hypothesis import strategies as st

from tests.conftest import everything_in
from tests.context.agent import Agent
from wince.context import calls, disk
from wince.context.references import References, identifiers
from wince.events import Origin, Patch, Read, Search, Shell
from wince.ledger import results
from wince.ledger.store import Ledger


def test_only_distinctive_words_are_identifiers():
    text = "The failure is in src/cart.py: parseTotal calls MAX_ITEMS at 9fceb02d, see 48213. Otherwise nothing."
    assert identifiers(text) == {"cart.py", "parseTotal", "MAX_ITEMS", "9fceb02d", "48213"}


def test_credit_goes_once_to_the_result_that_brought_a_name_in():
    references = References()
    references.said("look at user_input")
    assert [references.shown(key, "user_input new_name", ["/a"]) for key in (1, 2)] == [1, 0]
    assert [references.said(text) for text in ("user_input", "new_name", "new_name")] == [set(), {1}, set()]
    assert references.said("", edited=["/a"]) == {2}


def test_old_names_are_forgotten():
    references = References()
    for key in range(30):
        references.shown(key, " ".join(f"name_{key}_{number}" for number in range(1000)))
    assert references.said("name_0_1 name_29_1") == {29}


def test_each_result_gets_one_row_with_its_uses_and_without_its_output(new_hook, project, home):
    hook = new_hook()
    agent = Agent(lambda *delivery: [hook(*delivery), hook(*delivery)][0], project)  # global and project hooks
    agent.prompt("Fix it.")
    agent.read("src/clean.py", "def parse_total(): the quick brown fox")
    agent.run("ls docs", "unused_page.md")
    agent.run("grep -rn parse_total src", "found: OtherThing")
    agent.edit()
    agent.read(agent_id="helper")
    agent.say({"agent": "I left OtherThing alone."})
    rows = results.of_session(Ledger.open(home / ".wince"), agent.session)
    assert [(one.agent, one.step, one.kind, one.source, one.used_at) for one in rows] == [
        ("", 1, "read", "src/clean.py", [3, 4]),
        ("", 2, "search", "ls docs", []),
        ("", 3, "search", "grep -rn parse_total src", [5]),
        ("", 4, "edit", "src/clean.py", []),
        ("helper", 1, "read", "src/app.py", []),
    ]
    assert b"brown fox" not in everything_in(home / ".wince")


def test_a_call_that_the_guard_asked_about_is_recorded_and_counts_as_a_change(new_hook, project, home):
    agent = Agent(new_hook(), project)
    agent.read()
    assert agent.shell("git reset --hard").decision == "ask"
    agent.finish({"stdout": "HEAD is now at 9fceb02"})
    assert agent.read().decision == "pass"
    assert [one.kind for one in results.of_session(Ledger.open(home / ".wince"), agent.session)][1] == "change"


def test_trimming_is_applied_and_recorded(new_hook, project, home, monkeypatch):
    monkeypatch.setattr("wince.context.keeper.trimmed", lambda *_, hard: f"{hard}: wince show 12ab")
    replies = []
    for variables in ({"WINCE_TRIM": "no"}, {}, {"WINCE_LEVEL": "ultra"}):
        agent = Agent(new_hook(**variables), project)
        agent.shell("pytest")
        reply = agent.fire("PostToolUse", **agent.last_call, tool_response={"stdout": "." * 4000})
        replies.append(reply and reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"])
    assert replies == [{}, "False: wince show 12ab", "True: wince show 12ab"]
    (row,) = results.of_session(Ledger.open(home / ".wince"), agent.session)
    assert (row.tokens, row.shown, row.archive) == (1000, 6, "12ab")


@given(st.lists(st.sampled_from([*"'\"\\|&;>\n\0~*[ /", "cat ", "cd ", "git ", "é", "{}", "[1]"])).map("".join))
def test_any_call_can_be_described(scratch, text):
    for action in (Shell(text), Read(text), Search(text), Patch(text)):
        call = calls.described("tool", action, Origin("s", scratch, scratch, scratch), [])
        assert disk.stamp(call.places)
        assert call.source.isprintable()
