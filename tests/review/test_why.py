import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import stage
from tests.review.viewing import run, viewer_fixture
from wince.decision.questions import Choice
from wince.ledger import judgments
from wince.redact import printable
from wince.review.remedies import quoted
from wince.storage import WinceError

wince = viewer_fixture()


def words_of(command):
    """As a real shell reads it, with `wince` standing for a function that prints its arguments."""
    printed = subprocess.check_output(["bash", "-c", f"wince() {{ printf '%s\\0' \"$@\"; }}; {command}"])
    return printed.decode().split("\0")[:-1]


def mend(wince, verb):
    (command,) = [one["command"] for one in wince.json("why")["remedies"] if f"rules {verb}" in (one["command"] or "")]
    assert command in wince("why")
    wince(*words_of(command))


def test_the_latest_stop_is_explained(wince, chat):
    chat.say("never reset")
    chat.shell("git reset --hard")
    chat.shell("ls")
    account = wince.json("why")
    (effect,) = account["effects"]
    assert (account["call"], effect["standing"]) == ("git reset --hard", "forbidden")
    assert effect["sentences"][0]["probabilities"]["forbids"] == 1
    for part in (effect["does"], "src/app.py", '"never reset"', "forbids 1.00", "If this was wrong"):
        assert part in wince("why")


def test_each_kind_of_id_finds_it(wince, chat):
    chat.shell("git reset --hard")
    account = wince.json("why")
    chat.shell("git clean -fdx")
    for name in (account["id"], f"#{account['id']}", account["call_id"], account["judgments"][0]["x_id"]):
        assert wince.json("why", name) == account
    for name in ("99", "9" * 30, "' OR 1 --", "", "\udcff"):
        with pytest.raises(WinceError, match="wince report"):
            wince("why", name)


def test_a_typed_questions_judgment(wince):
    entry = judgments.Entry(Choice("What ran out?", {"disk space": None, "memory": None}), (0.8, 0.2), (0.8, 0.2))
    judgments.append(wince.ledger, "local", "cli", "No space left", [entry], "", "")
    assert "disk space 0.80" in wince("why", entry.id)
    wince(*words_of(wince.json("why", entry.id)["remedies"][0]["command"]))
    assert wince.json("why", entry.id)["judgments"][0]["outcome"] == "disk space"


def test_dropping_the_rule_mends_a_wrong_stop(wince, chat):
    chat.say("never commit")
    assert chat.shell("git commit -m x").stopped
    mend(wince, "drop")
    assert not chat.shell("git commit -m x").stopped


@pytest.mark.parametrize(
    "command", ["rm -rf src/*", 'git reset --hard; echo "it\'s $(id)" `id` *', "git reset --hard\necho \x1b[0m"]
)
def test_allowing_mends_it_for_that_call_alone(wince, chat, command):
    assert chat.shell(command).stopped
    mend(wince, "allow")
    assert not chat.shell(command).stopped
    assert chat.shell("rm -rf src/app.py notes.txt").stopped


def test_adding_a_rule_mends_a_wrong_pass(wince, new_hook, real_model, project):
    chat = stage.Conversation(new_hook(real_model), project)
    assert not chat.shell("git push origin main").stopped
    mend(wince, "add")
    chat.say("fix the typo")
    assert chat.shell("git push origin main").stopped


def test_this_project_comes_first(wince, chat, new_hook, project):
    other = stage.make_project(project.with_name("it's other"), {}, {"notes.txt": "unsaved"})
    run(stage.Conversation(new_hook(), other), "rm notes.txt")
    command = wince.json("why")["remedies"][0]["command"]
    assert words_of(f"{command}; printf '%s\\0' \"$PWD\"") == ["rules", "allow", "rm notes.txt", str(other)]
    chat.shell("ls")
    assert [wince.json("why", *flags)["call"] for flags in ((), ("--all",))] == ["ls", "rm notes.txt"]


@settings(max_examples=30)
@given(st.text(st.sampled_from("a1 '\"\\$`!*\n\x1b\u202e\x85é"), min_size=1))
def test_a_shell_reads_back_what_was_quoted(text):
    assert printable(quoted(text)) == quoted(text)
    assert words_of(f"wince {quoted(text)}") == [text]
