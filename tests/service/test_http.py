import gzip
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest
from jevcompat import runner
from typesafe_sdk import Choice, Noul, Score, TypeSafeClient

from benchmarks.stage import WINCE
from tests.conftest import eventually
from tests.stand_in import Reply

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

REQUEST = {"state": "3 failed", "questions": {"q": {"type": "noul", "instructions": "Did a test fail?"}}}
BODY = json.dumps(REQUEST).encode()


@contextmanager
def serving(home, *flags):
    variables = {"HOME": str(home), "WINCE_HOME": str(home)}
    command = [WINCE, "serve", "--port", "0", *flags]
    with subprocess.Popen(command, env=variables, cwd=home, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield server.stderr.readline().split("serving on ")[1].strip()
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def url(general_home):
    with serving(general_home, "--max-bytes", "100000") as address:
        yield address


def post(url, body=BODY, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return httpx.post(f"{url}/v1/systemone", content=body, headers=named, timeout=60, trust_env=False)


@pytest.mark.parametrize("key", [None, "sesame"])
def test_conformance(general_home, key):
    with serving(general_home, *(["--key", key] if key else [])) as address:
        report = runner.run(address, key=key)
    assert [result.id for result in report.results if result.status == "fail"] == []
    assert (report.verdict, report.count("MUST", "pass")) == ("conformant", 32)


def test_the_official_client(url):
    questions = {
        "full": Noul(instructions="Is the disk full?"),
        "cause": Choice(instructions="What ran out?", criteria={"memory": None, "disk space": None}),
        "urgency": Score(instructions="How urgent is it?", criteria=["Not at all", "Very"]),
    }
    with TypeSafeClient(base_url=url, api_key="any") as client:
        # Long enough for the client to compress it.
        result = client.system_one(state="No space left on device: the disk is full" + " " * 2000, questions=questions)
        assert "local" in [model.name for model in client.models.list().models]
    assert result.nouls["full"].noul > 0.5
    assert result.choices["cause"].choice == "disk space"
    assert 0 <= result.scores["urgency"].score <= 1
    assert result.request_id


@pytest.mark.parametrize(
    ("encoding", "body", "status"),
    [
        ("zstd", zstd.compress(BODY), 200),
        ("zstd", zstd.compress(BODY[:9]) + zstd.compress(BODY[9:]), 200),
        ("gzip", gzip.compress(BODY), 200),
        ("zstd", zstd.compress(BODY)[:-3], 422),
        ("zstd", BODY, 422),
        ("zstd", zstd.compress(b" " * 50_000_000), 413),
        ("identity", b" " * 100_001, 413),
        ("identity", b"\xff\xfe\x00", 422),
        ("identity", b"[" * 90_000, 422),
        ("identity", rb'{"state": {"\ud800": 1}, "questions": {}}', 422),
        ("br", BODY, 415),
    ],
    ids=range(11),
)
def test_bodies(url, encoding, body, status):
    reply = post(url, body, content_encoding=encoding)
    assert reply.status_code == status
    assert ("answers" if status == 200 else "detail") in reply.json()


def test_a_client_cannot_name_an_address(url, stand_in):
    reply = post(url, json.dumps(REQUEST | {"model": stand_in.url}))
    assert (reply.status_code, reply.json()["detail"][0]["loc"], stand_in.requests) == (422, ["body", "model"], [])


def test_web_pages_are_refused(url):
    assert post(url, host="pointed-here.example.com").status_code == 403
    assert post(url, origin="https://example.com").status_code == 403
    assert post(url, origin="http://localhost:3000").status_code == 200


def test_two_processes_answer_alike(url, general_home):
    post(url, json.dumps(REQUEST | {"state": "an earlier request"}))
    with serving(general_home) as other:
        first, second = (post(address).json()["answers"]["q"] for address in (other, url))
    assert first.pop("x_id") != second.pop("x_id")
    assert first == second


def test_a_full_queue_and_a_failing_model(tmp_path, stand_in):
    stand_in.usual = Reply(delay=60)
    with (
        serving(tmp_path, "--model", stand_in.url, "--max-queue", "0", "--timeout", "5") as url,
        ThreadPoolExecutor(16) as pool,
    ):
        held = [pool.submit(post, url) for _ in range(16)]
        eventually(lambda: len(stand_in.requests) == 16)
        refused = post(url)
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
        assert {one.result().status_code for one in held} == {503}
        stand_in.usual = Reply()
        assert post(url).status_code == 200


def test_another_address_needs_a_key(offline_user):
    assert "needs a key" in offline_user.run("serve", "--host", "0.0.0.0", check=False).stderr


def test_a_port_in_use(offline_user, stand_in):
    done = offline_user.run("serve", "--model", "none", "--port", str(stand_in.server_port), check=False)
    assert "Choose another --port" in done.stderr
