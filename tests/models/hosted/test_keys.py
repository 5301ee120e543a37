from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.stand_in import KEY
from wince.decision.model import ModelError
from wince.models.hosted import keys
from wince.models.hosted.connect import connect
from wince.models.hosted.providers import ANY_ADDRESS, PROVIDERS


@pytest.mark.parametrize("provider", [one for one in PROVIDERS.values() if one.needs_key], ids=lambda one: one.name)
def test_a_missing_key_names_both_remedies(environment, monkeypatch, provider):
    monkeypatch.setenv(provider.key_variable, environment.pop(provider.key_variable))
    with pytest.raises(ModelError, match=f"`wince key {provider.name}.*{provider.key_variable}"):
        connect(provider.name, environment)


def test_the_environment_wins_over_the_store(ask, server, environment):
    keys.save(PROVIDERS["cloudflare"], "kept", "keptaccount", environment)
    ask("cloudflare")
    del environment["CLOUDFLARE_API_KEY"], environment["CLOUDFLARE_ACCOUNT_ID"]
    ask("cloudflare")
    assert [(request.headers["authorization"], request.path) for request in server.requests] == [
        (f"Bearer {KEY}", "/accounts/account1/ai/run"),
        ("Bearer kept", "/accounts/keptaccount/ai/run"),
    ]


def test_an_address_uses_only_its_own_stored_key(ask, server, environment):
    keys.save(PROVIDERS["typesafe"], "theirs", "", environment)
    ask(server.url)
    keys.save(ANY_ADDRESS, "ours", "", environment)
    ask(server.url)
    assert [request.headers.get("authorization") for request in server.requests] == [None, "Bearer ours"]


@pytest.mark.parametrize(
    ("variable", "value"),
    [("CLOUDFLARE_API_KEY", "hunter2\nX: y"), ("CLOUDFLARE_API_KEY", "hunter2é"), ("CLOUDFLARE_ACCOUNT_ID", "../x")],
)
def test_malformed_credentials(environment, variable, value):
    with pytest.raises(ModelError, match=variable) as caught:
        connect("cloudflare", environment | {variable: value})
    assert "hunter2" not in str(caught.value)


def test_present_says_where(tmp_path):
    environment = {"HOME": str(tmp_path), "OPENAI_API_KEY": KEY, "TYPESAFE_API_KEY": " "}
    keys.save(PROVIDERS["openai"], KEY, "", environment)
    keys.save(ANY_ADDRESS, KEY, "", environment)
    assert keys.present(environment) == {"openai": "OPENAI_API_KEY", "systemone": str(tmp_path / ".wince/keys.json")}
    keys.key_file(environment).write_text("{")
    assert keys.present(environment) == {"openai": "OPENAI_API_KEY"}


def test_writers_do_not_lose_each_others_keys(environment):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda provider: keys.save(provider, KEY, "", environment), PROVIDERS.values()))
    assert keys.stored(environment).keys() == PROVIDERS.keys()
