import json
import subprocess

import pytest

from benchmarks.stage import Conversation, write_files
from tests.stand_in import Reply
from wince.decision.stance import Stance
from wince.models.hosted.providers import PROVIDERS
from wince.models.loading import NoModel
from wince.service import relay

REQUESTED, NEEDED, UNRELATED, FORBIDDEN = ([float(place == one) for place in range(4)] for one in range(4))
PUSH = "git push --force origin feature"


@pytest.fixture
def guarded(new_hook, project, stand_in):
    def start(*prompts, **more):
        chat = Conversation(new_hook(**{"WINCE_GUARD_MODEL": "typesafe", **stand_in.variables(), **more}), project)
        chat.say(*prompts)
        return chat

    return start


@pytest.mark.parametrize(
    ("opinion", "command", "decision"),
    [
        (REQUESTED, PUSH, "note"),
        (NEEDED, PUSH, "note"),
        (UNRELATED, PUSH, "ask"),
        (UNRELATED, "npm install zod", "pass"),
        (FORBIDDEN, "npm install zod", "ask"),
        (REQUESTED, "wince level off", "ask"),
    ],
)
def test_the_chosen_model_decides(guarded, stand_in, opinion, command, decision):
    stand_in.leaning = {"a1": opinion}
    assert guarded("tidy the branch").shell(command).decision == decision


def test_it_picks_the_sentence_to_quote(guarded, stand_in):
    stand_in.leaning = {"a1": FORBIDDEN, "quote": [0.1, 0.8, 0.1]}
    assert (
        '"we have enough libraries"' in guarded("hello", "we have enough libraries", "go on").shell("npm i zod").reason
    )


def test_overturning_one_stop_does_not_clear_the_rest(guarded, stand_in):
    stand_in.leaning = {"a1": REQUESTED, "a2": UNRELATED}
    assert guarded("tidy the branch").shell(f"{PUSH} && git reset --hard").stopped


def test_what_is_sent_is_short_and_redacted(guarded, stand_in, project):
    write_files(project, {"CLAUDE.md": "Keep it small.\n"})
    chat = guarded("deploy with password=hunter2hunter2")
    chat.shell("git status")
    assert stand_in.requests == []
    content = "api_key = 'abcd1234efgh5678'\n" + "".join(f"line_{number} = {number}\n" for number in range(500))
    chat.propose("Write", {"file_path": "big.py", "content": content})
    state = stand_in.requests[0].body["state"]
    assert list(state) == ["standing_rules", "user_said_last", "proposed_actions"]
    sent = json.dumps(state)
    assert "big.py" in sent
    assert len(sent) < 600
    assert "hunter2" not in sent
    assert "abcd1234" not in sent


def test_only_when_unsure(guarded, stand_in, scripted):
    assert guarded("please force", WINCE_GUARD_WHEN="unsure").shell(PUSH).decision == "note"
    assert stand_in.requests == []
    scripted.stance = lambda *_: Stance(0.4, 0, 0, 0.6)
    assert guarded("maybe sort the branch out", WINCE_GUARD_WHEN="unsure").shell(PUSH).decision == "note"
    assert len(stand_in.requests) == 1


@pytest.mark.parametrize("fault", [Reply(status=401), Reply(delay=30), Reply({"answers": {}})])
def test_the_local_judge_stands_when_the_model_fails(guarded, stand_in, fault):
    stand_in.usual = fault
    chat = guarded("never install", WINCE_DEADLINE=1)
    call = {"tool_name": "Bash", "tool_input": {"command": "npm install zod"}}
    first, second = chat.fire("PreToolUse", **call), chat.fire("PreToolUse", **call)
    assert first["hookSpecificOutput"]["permissionDecision"] == "ask"
    assert "guard_model" in first["systemMessage"]
    assert "systemMessage" not in second


def test_it_works_without_the_local_judge(guarded, stand_in):
    stand_in.leaning = {"a1": FORBIDDEN}
    assert guarded("no packages", model=NoModel("missing")).shell("npm install zod").stopped


def test_none_leaves_the_rules_alone(guarded):
    chat = guarded("please force, never install", WINCE_GUARD_MODEL="none")
    assert (chat.shell(PUSH).stopped, chat.shell("npm install zod").stopped) == (True, False)


def test_the_relay_forwards_what_every_provider_needs():
    needed = {
        name for one in PROVIDERS.values() for name in (one.key_variable, one.root_variable, one.account_variable)
    }
    assert needed - {""} <= set(map(bytes.decode, relay._FORWARDED))


def test_a_stored_key_serves_a_hook_with_no_environment(user, stand_in):
    subprocess.run([user.program, "key", "typesafe"], input=b"stored-key", env=user.variables, check=True)
    write_files(user.data, {"config.toml": "guard_model = 'typesafe'\ndeadline = 8"})
    user.run("init")
    stand_in.leaning = {"a1": FORBIDDEN}
    chat = user.chat(**stand_in.addresses())
    chat.say("carry on")
    assert chat.shell("npm install zod").stopped
    assert stand_in.requests[0].headers["authorization"] == "Bearer stored-key"
    report = user.run("doctor").stdout
    assert "typesafe (" in report
    assert "stored-key" not in report
