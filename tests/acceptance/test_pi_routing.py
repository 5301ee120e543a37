"""The thinking level and `wince/auto`, as the model's server sees them."""

import json

import pytest

from tests.acceptance.pi_driver import Pi, needs_pi

pytestmark = needs_pi
CHORE = "rename the variable x to count"
DEEP = "Find the root cause of the data corruption in our distributed ledger and redesign the replication protocol"
TIERS = {"WINCE_TIER_SMALL": "fake/small", "WINCE_TIER_MID": "middle", "WINCE_TIER_FRONTIER": "fake/big"}


@pytest.fixture
def pi(general_home, user):
    user.run("init", "--pi", "--global")
    with Pi(user.home, user.project) as pi:
        yield pi


def sent(pi):
    requests, pi.requests = pi.requests, []
    return [(request["model"], request.get("reasoning_effort")) for request in requests]


def audits(pi):
    rows = [json.loads(line) for path in pi.folder.glob("sessions/*/*") for line in path.read_text().splitlines()]
    return [row["data"] for row in rows if row.get("customType") == "wince-effort"]


def test_each_prompt_gets_its_thinking_level_from_a_cold_start_until_that_is_switched_off(pi, user):
    user.run("daemon", "stop")
    pi.run([CHORE, DEEP], **TIERS)
    assert "clamped" not in pi.conversation
    (model, low), deep = sent(pi)
    assert model == "big" and low in ("minimal", "low") and deep == ("big", "high")
    assert [(one["applied"], one["classifier"][:5]) for one in audits(pi)] == [(low, "local"), ("high", "local")]

    pi.run(DEEP, WINCE_EFFORT="off")
    with pi.rpc("--wince-effort", "on", WINCE_EFFORT="off", WINCE_EFFORT_FLOOR="low") as rpc:
        rpc.prompt(CHORE, [rpc.queueing("follow_up", DEEP, "sleep 0.5"), None, None])
        rpc.prompt("/wince effort off")
        rpc.prompt(DEEP)
    assert [level for _, level in sent(pi)] == ["medium", "low", "low", "high", "medium"]


def test_auto_sends_each_turn_to_its_tier_and_routine_steps_to_the_small_model(pi):
    with pi.rpc("--model", "wince/auto", **TIERS) as rpc:
        rpc.prompt(CHORE, ["ls"])
        rpc.prompt(DEEP, ["grep -rn saved src"])
    assert sent(pi) == [("small", None)] * 2 + [("big", "high")] * 2

    pi.run(DEEP, ["grep -rl print src", "ls nowhere"], ["--model", "wince/auto"], **TIERS, WINCE_LEVEL="ultra")
    assert [model for model, _ in sent(pi)] == ["big", "small", "big"]

    pi.run(CHORE, flags=["--model", "wince/auto"], **TIERS | {"WINCE_TIER_SMALL": "fake/gone"})
    assert sent(pi)[0][0] == "middle" and "pi cannot use fake/gone" in pi.errors


def test_auto_asks_the_decision_model_in_pis_catalog_then_the_local_one_then_takes_mid(pi):
    asked = []

    def says_frontier(body, headers):
        asked.append((body["model"], headers["Authorization"]))
        chances = {str(level): float(level == 5) for level in range(6)}
        answer = {"type": "score", "score": 5, "confidence": 1, "probabilities": chances}
        return len(asked) == 1 and {"answers": dict.fromkeys(body["questions"], answer)}

    laya = {"type": "classifier", "id": "laya", "name": "laya", "provider": "llama.cpp", "api": "typesafe-system-one"}
    laya |= {"baseUrl": f"{pi.url}/v1", "input": ["text"], "contextWindow": 8192, "cost": {"input": 0, "output": 0}}
    pi.routes = {"/v1/systemone": says_frontier}
    pi.configure("models-store", **{"llama.cpp": {"models": [laya], "checkedAt": 0}})
    pi.configure("auth", **{"llama.cpp": {"type": "api_key", "key": "made-up", "env": {"LLAMA_BASE_URL": pi.url}}})
    flags = ["--model", "wince/auto"]
    pi.run([CHORE, CHORE], flags=flags, **TIERS)
    assert [model for model, _ in sent(pi)] == ["big", "small"] and asked[0] == ("laya", "Bearer made-up")

    pi.run(CHORE, flags=flags, **TIERS, WINCE_ROUTER="local")
    assert sent(pi)[0][0] == "small" and len(asked) == 2
    pi.run(CHORE, flags=flags, **TIERS, WINCE_ROUTER="native", WINCE_MODEL="none")
    assert sent(pi)[0][0] == "middle" and len(asked) == 3
