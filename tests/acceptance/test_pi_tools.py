"""The tools, the classifier and the commands, in the real pi."""

import json
import re

import pytest

from tests.acceptance.pi_driver import PACKAGE, Pi, needs_pi
from tests.conftest import eventually, everything_in
from tests.models.laya import tiny
from tests.stand_in import Reply
from wince.evidence.opening import shared_ledger
from wince.ledger import judgments
from wince.service import launcher
from wince.service.mcp.calling import TOOLS

pytestmark = needs_pi
LOAD = ("-e", PACKAGE)
FULL = "write error: No space left on device"
JUDGE = ("wince_judge", {"state": FULL, "question": "Did something go wrong?"})
SCRIPT = """
const log = "write error: No space left on device";
const options = ["memory", "disk space"];
const decided = await tools.wince_decide({ state: { log }, question: "What ran out?", options });
const questions = {
  failed: { type: "bool", instructions: "Did something go wrong?", criteria: { true: "Failed", false: "Passed" } },
  cause: { type: "choice", instructions: "What ran out?", criteria: { memory: "RAM", disk: "disk space" } },
  size: { type: "score", instructions: "How bad is it?", criteria: ["fine", "bad"] },
};
const classify = (id) => models.classify({ provider: "wince", id }, { state: { log }, questions });
const numbered = { state: log, question: "Which status?", options: { 507: "no storage", 200: "fine" } };
const status = await tools.wince_decide(numbered);
return JSON.stringify({
  decided,
  status,
  resolved: await tools.wince_resolve({ id: status.x_id, outcome: "507" }),
  refused: await tools.wince_decide({ state: log, question: "Which?", options: ["one"] }),
  routed: await tools.wince_route({ message: "Fix the typo in the README" }),
  twin: await tools.mcp__wince__wince_decide(numbered),
  namespace: await describeNamespace("wince"),
  models: (await models.getModelsOfType("classifier", "wince")).map((model) => model.id),
  local: await classify("local"),
  laya: await classify("laya-english"),
  absent: await classify("laya-multilingual"),
});
"""


@pytest.fixture
def pi(general_home, user):
    launcher.install(user.data)
    with Pi(user.home, user.project, HF_HUB_OFFLINE="1") as running:
        yield running


def declared(pi):
    return {tool["function"]["name"] for tool in pi.requests[-1]["tools"]}


def ended(events, name):
    return [one["result"] for one in events if one["type"] == "tool_execution_end" and one["toolName"] == name]


def test_scripts_reach_tools_twins_and_classifiers(pi, user):
    tiny.write_checkpoint(user.home / "checkpoints/english")
    flags = (*LOAD, "--tools", "+codemode", "--wince-tools", "codemode", "--wince-mcp")
    with pi.rpc(*flags, WINCE_MODELS=str(user.home / "checkpoints")) as chat:
        chat.prompt("Why did it fail?", [("codemode", {"code": SCRIPT}), None])
        chat.prompt("/wince")
        chat.prompt("/judgments")
    assert not {*TOOLS, "tool_search"} & declared(pi)
    [output] = [block["text"] for block in ended(chat.events, "codemode")[0]["content"] if '"decided"' in block["text"]]
    got = json.loads(output[output.index("{") :])

    assert (got["decided"]["choice"], got["decided"]["warnings"]) == ("disk space", [])
    assert got["decided"]["input_tokens"] > 0 and got["routed"]["input_tokens"] > 0
    assert got["routed"]["fallback"] is False
    assert "look like integers" in got["status"]["warnings"][0]
    assert got["twin"]["structuredContent"]["warnings"] == got["status"]["warnings"]
    assert got["twin"]["structuredContent"]["probabilities"] == got["status"]["probabilities"]
    assert ended(chat.events, "mcp__wince__wince_decide")[0]["details"]["wince"] == got["twin"]["structuredContent"]
    assert (got["refused"]["type"], got["refused"]["kind"]) == ("error", "invalid_request")
    assert all(name in json.dumps(got["namespace"]["tools"]) for name in TOOLS)

    judgment = judgments.find(shared_ledger(user.data), got["resolved"]["id"])
    assert (judgment.provenance, judgment.outcome, judgment.agent_outcome) == ("pi", None, "507")

    assert got["models"] == ["local", "laya-english", "laya-multilingual", "laya-typed-decisions"]
    failed, cause, size = got["local"]["answers"].values()
    assert (failed["type"], failed["probability"] > 0.5, cause["choice"]) == ("bool", True, "disk")
    assert size["score"] == pytest.approx(size["probabilities"]["1"], abs=1e-4)
    assert got["laya"]["answers"]["cause"]["x_model"].startswith("laya")
    assert (got["absent"]["stopReason"], got["absent"]["answers"]) == ("error", {})
    assert "multilingual" in got["absent"]["errorMessage"]

    footer = [one.get("statusText") for one in chat.events if one.get("statusKey") == "wince-download"]
    assert any(text and "%" in text for text in footer) and footer[-1] is None
    *_, status, explorer = chat.notices
    assert re.search(r"wince_decide: 3 calls, p50 [\d.]+ m?s, p95 [\d.]+ m?s", status)
    assert "wince/local: 1 call," in status and "router = auto (default)" in status
    assert re.search(r"last effort +\w+.* score \d", status)
    assert "codemode (--wince-tools)" in status and f"(--wince-mcp) · {len(TOOLS)} tools" in status
    assert "0 resolved" in explorer


def test_a_key_is_borrowed_only_for_a_chosen_model(pi, user, stand_in):
    key = "lent-by-pi"
    subscription = {"type": "oauth", "access": "subscribed", "refresh": "r", "expires": 4e12}
    pi.configure("auth", typesafe={"type": "api_key", "key": key}, anthropic=subscription)
    settings = user.data / "config.toml"
    with pi.rpc(*LOAD, **stand_in.addresses()) as chat:
        chat.prompt("Look", [[JUDGE, (JUDGE[0], JUDGE[1] | {"model": "typesafe"})], None])
        assert declared(pi) >= set(TOOLS)
        assert sorted("has not named it" in text for text in pi.results) == [False, True]
        assert stand_in.requests == []
        assert any("/wince shows more" in notice for notice in chat.notices)
        chat.prompt("/wince setup")
        assert re.search(r"\+ typesafe +key from pi's login", chat.notices[-1])
        assert re.search(r"haiku +no key; run: /login anthropic", chat.notices[-1])

        settings.write_text(
            'model = "haiku,typesafe"\nguard_model = "typesafe"\neffort_ceiling = "high"\nlevle = "\\u001b[2J"'
        )
        chat.prompt("Look again", [JUDGE, "env", "git push --force origin main", None], [False])
        assert "haiku has no key" in pi.results[-3] and "[typesafe:" in pi.results[-3]
        assert {one.headers["authorization"] for one in stand_in.requests if one.body} == {f"Bearer {key}"}
        assert any("push --force" in json.dumps(one.body) for one in stand_in.requests)
        chat.prompt("/wince")
        assert "by typesafe:" in chat.notices[-1]

        def slowly():
            stand_in.script.append(Reply(delay=60))
            return JUDGE

        chat.prompt("/wince effort off")
        pi.script = [slowly]
        chat.write(type="prompt", message="Once more")
        eventually(lambda: not pi.script)
        eventually(lambda: not stand_in.script and FULL in json.dumps(stand_in.requests[-1].body))
        chat.send(type="abort")
        assert "cancelled" in ended(chat.events, JUDGE[0])[-1]["content"][0]["text"]

        settings.write_text(f"timeout = 0.5\n{settings.read_text()}")
        stand_in.usual = Reply(delay=60)
        chat.prompt("And now?", [JUDGE, None])
        assert ended(chat.events, JUDGE[0])[-1]["details"]["wince"]["kind"] == "model_unavailable"

        chat.prompt("/wince nonsense")
        assert "Use one of" in chat.notices[-1]
        chat.prompt("/wince")
    status = chat.notices[-1]
    assert "key from pi's login for typesafe" in status and "off (command)" in status
    assert "effort_ceiling = high (~/.wince/config.toml)" in status and "level = ask (default)" in status
    assert "did you mean `level`" in status and "\x1b" not in status
    assert key not in json.dumps([chat.events, pi.requests])
    assert key.encode() not in everything_in(user.data)


def test_deferred_tools_turn_on_the_search_and_a_scope_unlocks(pi):
    write = ("write", {"path": "docs/new.md", "content": "New\n"})
    scope = ("wince_scope_lock", {"scope": "Add a page to the docs", "paths": ["docs/"]})
    variables = {"WINCE_PI_EXPOSURE": "deferred", "WINCE_PI_BANNER": "0", "WINCE_SCOPE_LOCK": "1"}
    with pi.rpc(*LOAD, **variables, WINCE_EFFORT="off") as chat:
        chat.prompt("/wince")
        assert "off (WINCE_EFFORT)" in chat.notices[-1]
        chat.prompt("Hello", [None])
        assert declared(pi) & {*TOOLS, "tool_search"} == {"tool_search"}
        chat.prompt(
            "Add a page to the docs. Implement it.",
            [write, ("tool_search", {"query": scope[0]}), scope, write, None],
            [True],
        )
    assert "tool_search was turned on" in chat.notices[0]
    assert not any("/wince shows more" in notice for notice in chat.notices)
    assert scope[0] in pi.results[0] and "Scope declared" in pi.results[2]
    assert (pi.project / "docs/new.md").exists()


def test_without_wince_the_tools_fail_softly(home, project):
    with Pi(home, project) as pi:
        events = pi.run(["/wince", "Look"], [JUDGE, None], (*LOAD, "--wince-tools", "sideways"))
    assert ended(events, JUDGE[0])[0]["details"]["wince"]["kind"] == "model_unavailable"
    assert "wince init --pi" in pi.results[0]
    assert "sideways is ignored" in pi.errors and "wince doctor" in pi.errors
