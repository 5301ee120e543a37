import json
import os
import time

import pytest
import typer
from typer.testing import CliRunner

from tests.stand_in import KEY, Reply, StandIn, dead_address, listed
from wince.cli import setup as command
from wince.models.hosted import keys
from wince.models.hosted.providers import PROVIDERS


@pytest.fixture
def server(tmp_path, monkeypatch):
    with StandIn() as stand_in:
        monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path), **stand_in.addresses()})
        yield stand_in


def run(*arguments):
    app = typer.Typer()
    app.command()(command.setup)
    result = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
    assert result.exit_code == 0
    assert KEY not in result.output
    return result


def found():
    return {row.pop("provider"): row for row in json.loads(run("--json").stdout)["providers"]}


def test_it_changes_nothing_and_asks_only_llama(server, tmp_path):
    os.environ.update(server.variables())
    rows = found()
    assert [name for name, row in rows.items() if row["connected"]] == ["local", *PROVIDERS]
    assert rows["llama.cpp"]["models"] == ["llama.cpp:laya", "llama.cpp:kev"]
    assert [(request.method, request.path) for request in server.requests] == [("GET", "/v1/models")]
    assert not list(tmp_path.iterdir())


def test_each_provider_has_a_way_forward(server):
    os.environ.update(OPENAI_API_KEY=KEY, CLOUDFLARE_API_KEY=KEY)
    keys.save(PROVIDERS["haiku"], KEY, "", os.environ)
    printed = run().stdout
    for expected in (
        "  typesafe     no key; run: wince key typesafe\n",
        "but no valid account id; run: wince key cloudflare --account ID\n",
        "+ openai       key in OPENAI_API_KEY; choose it with: --model openai\n",
        "keys.json; choose it with: --model haiku\n",
        'guard_model = "NAME"',
    ):
        assert expected in printed


def test_no_llama_server(server):
    del os.environ["WINCE_LLAMA_CPP_URL"]
    with dead_address() as address:
        os.environ["LLAMA_BASE_URL"] = address
        row = found()["llama.cpp"]
    assert not row["connected"]
    assert row["detail"].startswith(f"{address} could not be reached")
    assert row["command"] == f"llama-server -m DECISION_MODEL.gguf --port {address.rpartition(':')[2]}"


@pytest.mark.parametrize(
    ("reply", "detail", "remedy"),
    [
        (Reply({"data": [listed("chat", "text")]}), "no decision model", "llama-server"),
        (Reply(status=401), "wants a valid key", "wince key llama.cpp"),
        (Reply(delay=30), "in time", "llama-server"),
    ],
)
def test_a_llama_server_that_is_of_no_use(server, reply, detail, remedy):
    server.usual, started = reply, time.monotonic()
    row = found()["llama.cpp"]
    assert time.monotonic() - started < 3
    assert not row["connected"]
    assert detail in row["detail"]
    assert row["command"].startswith(remedy)


def test_a_damaged_key_file_is_only_a_warning(server):
    os.environ["OPENAI_API_KEY"] = KEY
    keys.key_file(os.environ).parent.mkdir()
    keys.key_file(os.environ).write_text("{")
    assert "is damaged" in run().stderr
    assert found()["openai"]["connected"]
