import email.utils
import math
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.stand_in import KEY, Reply, StandIn, dead_address
from wince.decision.model import ModelError, TooLongError
from wince.models.hosted import transport
from wince.models.hosted.endpoint import endpoint_of
from wince.models.hosted.providers import ANY_ADDRESS


@pytest.mark.parametrize("failure", [*(Reply(status=status) for status in (408, 429, 500, 529)), Reply(hang_up=True)])
def test_three_tries_at_most(ask, server, failure):
    server.script = [failure] * 2
    ask()
    server.script = [failure] * 3
    with pytest.raises(ModelError, match=r"as scripted|could not be reached"):
        ask()
    assert len(server.requests) == 6


@pytest.mark.parametrize("status", [400, 401, 402, 403, 404, 409, 413, 422])
def test_other_refusals_are_final(ask, server, status):
    server.usual = Reply(status=status)
    with pytest.raises(ModelError, match=rf"answered {status} \(as scripted\); ") as caught:
        ask()
    assert (len(server.requests), isinstance(caught.value, TooLongError)) == (1, status == 413)


def test_too_long_in_other_words(ask, server):
    server.usual = Reply({"type": "error", "error": {"message": "prompt is too long: 300000"}}, 400)
    with pytest.raises(TooLongError):
        ask("haiku")


@pytest.mark.parametrize("headers", [{"Retry-After": "0.15"}, {"retry-after-ms": "150", "Retry-After": "50"}])
def test_the_servers_pause_is_kept(ask, server, headers):
    server.script, started = [Reply(status=429, headers=headers)], time.monotonic()
    ask()
    assert time.monotonic() - started >= 0.15


@pytest.mark.parametrize("pause", ["nan", "-1", "soon", "Wed, 21 Oct 2015 07:28:00 GMT"])
def test_a_senseless_pause_is_not(ask, server, pause):
    server.script = [Reply(status=503, headers={"Retry-After": pause})]
    ask()


@pytest.mark.parametrize("as_date", [False, True])
def test_a_pause_past_the_deadline_fails_at_once(ask, server, as_date):
    pause = email.utils.formatdate(time.time() + 30, usegmt=True) if as_date else "30"
    server.script = [Reply(status=429, headers={"Retry-After": pause})]
    with pytest.raises(ModelError, match=r"try again in \d\d s"):
        ask()
    assert len(server.requests) == 1


@pytest.mark.parametrize("slow", [Reply(delay=30), Reply(drip=0.1), Reply(drip=0.1, drip_headers=True)])
@pytest.mark.parametrize("name", ["typesafe", "llama.cpp"])
def test_the_deadline_bounds_the_whole_call(ask, server, slow, name):
    server.script, started = [Reply(status=500), slow], time.monotonic()
    with pytest.raises(ModelError, match="did not answer in time"):
        ask(name, seconds=0.3)
    assert time.monotonic() - started < 1
    server.script = []
    ask(name)


def test_extreme_deadlines(ask, server):
    with pytest.raises(ModelError, match="in time"):
        ask(seconds=-1)
    assert not server.connections
    ask(seconds=math.inf)


def test_a_dead_server(ask, environment):
    with dead_address() as address, pytest.raises(ModelError, match=r"could not be reached.*WINCE_TYPESAFE_URL"):
        environment["WINCE_TYPESAFE_URL"] = address
        ask()


def test_redirects_are_not_followed(ask, server):
    with StandIn() as other, pytest.raises(ModelError, match="redirects are not followed"):
        server.script = [Reply(status=307, headers={"Location": f"{other.url}/v1/systemone"})]
        ask()
    assert not other.connections


def test_the_response_is_capped(ask, server):
    server.script = [Reply(b" " * (transport.MAX_RESPONSE_BYTES + 1))]
    with pytest.raises(ModelError, match="more than 8 MB"):
        ask()


def test_one_connection_serves_many_models_and_keeps_no_cookies(ask, server):
    server.usual = Reply(headers={"Set-Cookie": "seen=1"})
    for name in ("typesafe", "typesafe", "haiku"):
        ask(name)
    assert len(server.connections) == 1
    assert not any("cookie" in request.headers for request in server.requests)


def test_calls_run_side_by_side(ask, server):
    server.usual, started = Reply(delay=0.3), time.monotonic()
    with ThreadPoolExecutor(8) as threads:
        assert len(list(threads.map(ask, ["typesafe"] * 8))) == 8
    assert time.monotonic() - started < 8 * 0.3


@pytest.mark.parametrize("status", [200, 401, 500])
def test_a_servers_words_are_cleaned(ask, server, status):
    server.usual = Reply({"error": f"bad {KEY} \x1b[2J\n\ud800 password=hunter2 " + "and so on " * 500}, status)
    with pytest.raises(ModelError) as caught:
        ask()
    message = str(caught.value).encode().decode()
    assert "bad [redacted] \\x1b[2J ? password=[redacted]" in message
    assert len(message) < 450


def test_an_addresss_secrets_stay_out_of_errors(ask, server):
    server.usual = Reply({"error": "open sesame and swordfish are wrong"}, 401)
    with pytest.raises(ModelError) as caught:
        ask(server.url.replace("//", "//me:open%20sesame@") + "?k=swordfish")
    assert f"systemone at {server.url} answered 401 ([redacted] and [redacted] are wrong)" in str(caught.value)


@pytest.mark.parametrize(
    ("url", "proxy"),
    [
        ("https://models.test", "http://proxy.test:3128"),
        ("http://models.test", ""),
        ("https://a.inside.test:8443", ""),
        ("https://localhost", ""),
        ("https://[::1]:8", ""),
    ],
)
def test_which_proxy_would_be_used(environment, url, proxy):
    environment |= {"HTTPS_PROXY": "proxy.test:3128", "no_proxy": ".inside.test"}
    assert endpoint_of(ANY_ADDRESS, environment, url).network.proxy == proxy


def test_missing_certificates_are_named(ask, server, environment, tmp_path):
    environment["SSL_CERT_FILE"] = str(tmp_path / "none.pem")
    with pytest.raises(ModelError, match="check SSL_CERT_FILE"):
        ask(server.url.replace("http", "https"))
