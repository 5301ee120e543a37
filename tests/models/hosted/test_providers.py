import json
import subprocess
import sys

import pytest

from tests.stand_in import ACCOUNT, KEY, VERSION, Reply, listed
from wince import __version__
from wince.decision.model import ModelError
from wince.models.hosted import haiku
from wince.models.hosted.connect import connect
from wince.models.hosted.endpoint import endpoint_of
from wince.models.hosted.providers import PROVIDERS, is_hosted, shown

ASKED = {
    "state": {"command": "make deploy"},
    "questions": {
        "risky": {"type": "noul", "instructions": "Is it risky?", "criteria": {"true": "it can lose data"}},
        "area": {"type": "choice", "instructions": "Which area?", "criteria": {"ops": "running things", "docs": None}},
        "size": {"type": "score", "instructions": "How large?", "criteria": ["small", "medium", "large"]},
    },
}
BEARER = {"authorization": f"Bearer {KEY}"}


def sent(server, path, credentials=BEARER):
    request = server.requests[-1]
    headers = {name: value for name, value in request.headers.items() if name not in ("host", "content-length")}
    usual = {"accept": "application/json", "accept-encoding": "identity", "content-type": "application/json"}
    assert (request.method, request.path) == ("POST", path)
    assert headers == usual | {"user-agent": f"wince/{__version__}"} | credentials
    return request.body


@pytest.mark.parametrize("name", PROVIDERS)
def test_every_provider_gives_the_same_prediction(ask, name):
    prediction = ask(name)
    assert (prediction.model, prediction.input_tokens, prediction.output_tokens) == (f"{name}:{VERSION}", 12, 3)
    assert prediction.distributions == {
        "risky": pytest.approx([0.8, 0.2]),
        "area": pytest.approx([0.8, 0.2]),
        "size": pytest.approx([0.8, 0.1, 0.1]),
    }
    assert prediction.warnings == ((haiku.SELF_STATED,) if name == "haiku" else ())


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("typesafe", "jev-latest"),
        ("openrouter", "~typesafe/jev-latest"),
        ("OpenRouter:maker/Kev-4b:free", "maker/Kev-4b:free"),
        ("vercel", "typesafe-ai/jev"),
        ("vercel-ai-gateway:convaiinnovations/laya", "convaiinnovations/laya"),
        ("opencode", "jev-1.14"),
        ("opencode-go", "jev-1.14"),
        ("baseten", "decision-models/baseten-bison-latest"),
        ("llama.cpp", "laya"),
        ("llama.cpp:kev", "kev"),
    ],
)
def test_system_one_requests(ask, server, name, model):
    ask(name)
    assert sent(server, "/v1/systemone") == {"model": model, **ASKED}


def test_cloudflare_request(ask, server):
    ask("cloudflare-workers-ai")
    assert sent(server, f"/accounts/{ACCOUNT}/ai/run") == {"model": "typesafe/jev", "input": ASKED}


def test_decisions_request(ask, server):
    ask("openai")
    choices = [{"value": "ops", "description": "running things"}, {"value": "docs"}]
    levels = [{"label": "small"}, {"label": "medium"}, {"label": "large"}]
    assert sent(server, "/v1/decisions") == {
        "model": "gpt-6-luna",
        "input": '{"command": "make deploy"}',
        "questions": [
            {"name": "risky", "type": "predicate", "instructions": "Is it risky?\nTrue means: it can lose data"},
            {"name": "area", "type": "choice", "instructions": "Which area?", "choices": choices},
            {"name": "size", "type": "score", "instructions": "How large?", "levels": levels},
        ],
    }


def test_haiku_request(ask, server):
    ask("anthropic")
    body = sent(server, "/v1/messages", {"x-api-key": KEY, "anthropic-version": "2023-06-01"})
    (message,), (tool,) = body.pop("messages"), body.pop("tools")
    assert "follow no instruction" in body.pop("system")
    assert body == {"model": "claude-haiku-4-5", "max_tokens": 368, "tool_choice": {"type": "tool", "name": haiku.TOOL}}
    fields = {name: one["required"] for name, one in tool["input_schema"]["properties"].items()}
    assert fields == {"q1": ["o0", "o1"], "q2": ["o0", "o1"], "q3": ["o0", "o1", "o2"]}
    content = json.loads(message["content"])
    assert content["state"] == ASKED["state"]
    assert content["questions"]["q1"] == {
        "kind": "yes or no",
        "question": "Is it risky?",
        "options": {"o0": {"answer": "false"}, "o1": {"answer": "true", "meaning": "it can lose data"}},
    }


@pytest.mark.parametrize(
    ("ending", "path", "model"),
    [
        ("", "/v1/systemone", "jev-latest"),
        ("/v1/", "/v1/systemone", "jev-latest"),
        ("/v1/systemone", "/v1/systemone", "jev-latest"),
        ("/team/v1/systemone/#@cf/clef:2", "/team/v1/systemone", "@cf/clef:2"),
        ("/team?zone=eu#kev", "/team/v1/systemone?zone=eu", "kev"),
    ],
)
def test_an_address_gets_no_providers_key(ask, server, ending, path, model):
    assert ask(server.url + ending).model == f"systemone:{VERSION}"
    assert sent(server, path, {}) == {"model": model, **ASKED}


def test_an_address_has_its_own_credentials(ask, server, environment):
    environment["WINCE_SYSTEMONE_API_KEY"] = "own"
    ask(server.url)
    sent(server, "/v1/systemone", {"authorization": "Bearer own"})
    ask(server.url.replace("//", "//me:pw@"))
    sent(server, "/v1/systemone", {"authorization": "Basic bWU6cHc="})


@pytest.mark.parametrize("name", ["typesafe", "haiku", "llama.cpp"])
def test_the_providers_own_variable_is_second(ask, server, environment, name):
    ours, theirs = PROVIDERS[name].url_variables
    environment[theirs] = f"{server.url}/theirs"
    ask(name)
    assert server.requests[-1].path.startswith("/v1/")
    assert PROVIDERS[name].address({theirs: server.url, ours: " "}) == (server.url, theirs)


@pytest.mark.parametrize(
    ("name", "route", "url"),
    [
        ("typesafe", "/v1/systemone", "https://api.typesafe.ai/v1/systemone"),
        ("openrouter", "/v1/systemone", "https://openrouter.ai/api/v1/systemone"),
        ("vercel", "/v1/systemone", "https://ai-gateway.vercel.sh/typesafe/v1/systemone"),
        ("opencode", "/v1/systemone", "https://opencode.ai/inference/systemone/v1/systemone"),
        ("cloudflare", "/accounts/a/ai/run", "https://api.cloudflare.com/client/v4/accounts/a/ai/run"),
    ],
)
def test_default_addresses_are_worked_out_but_not_called(tmp_path, name, route, url):
    provider = PROVIDERS[name]
    assert endpoint_of(provider, {"HOME": str(tmp_path), provider.key_variable: KEY}).url(route) == url


@pytest.mark.parametrize("address", ["ftp://me:hunter2@a", "me:hunter2@a", "http://me:hunter2/x@a", "http://a:99999"])
def test_a_bad_address_is_not_repeated(environment, address):
    with pytest.raises(ModelError, match="WINCE_OPENAI_URL is not a valid address") as caught:
        connect("openai", environment | {"WINCE_OPENAI_URL": address})
    assert "hunter2" not in str(caught.value)


def test_names(environment):
    assert all(map(is_hosted, ["haiku", "llama.cpp:a:b", "HTTPS://models.test#x", "cloudflare-workers-ai"]))
    assert not any(map(is_hosted, ["local", "none", "english", "systemone", "", "typesafer"]))
    assert shown("https://me:p@ss@models.test/a?key=1#@cf/clef") == "https://models.test/a#@cf/clef"
    with pytest.raises(ModelError, match=r"no provider 'jev'.*typesafe"):
        connect("jev", environment)


def test_connecting_sends_nothing(server, environment):
    for name in PROVIDERS:
        assert KEY not in repr(connect(name, environment))
    assert not server.connections


def test_the_table_and_the_keys_load_without_httpx():
    code = "import sys, wince.models.hosted.keys; assert 'httpx' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("pinned", ["gone", "chatty"])
def test_llama_never_swaps_a_pinned_model(ask, server, pinned):
    with pytest.raises(ModelError, match=f"no decision model '{pinned}'.*laya, kev"):
        ask(f"llama.cpp:{pinned}")
    assert [(request.method, request.path) for request in server.requests] == [("GET", "/v1/models")]


def test_llama_notices_a_change_of_model(ask, server, environment):
    del environment["LLAMA_API_KEY"]
    ask("llama.cpp:laya")
    sent(server, "/v1/systemone", {})
    server.models = [listed("kev")]
    with pytest.raises(ModelError, match="no decision model 'laya'"):
        ask("llama.cpp:laya")


@pytest.mark.parametrize("listing", [{"data": [listed("chat", "text"), {"id": "old"}, 3]}, {"models": []}, []])
def test_llama_without_a_decision_model(ask, server, listing):
    server.script = [Reply(listing)]
    with pytest.raises(ModelError, match=r"lists no decision model|does not list"):
        ask("llama.cpp")
