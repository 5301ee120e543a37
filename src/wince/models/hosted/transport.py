"""JSON over HTTP within a deadline, with retries, on connections that are kept.

It uses httpx's transport and not its client, so there are no redirects, no cookies and no reading of the process's
environment or `.netrc`. Bodies are taken uncompressed, so the cap on their size is a cap on memory.
"""

import contextlib
import contextvars
import email.utils
import functools
import json
import random
import re
import ssl
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

import httpx

from wince.decision.model import ModelError, TooLongError
from wince.models.hosted import keys
from wince.models.hosted.endpoint import Endpoint, Network

TRIES = 3
MAX_RESPONSE_BYTES = 8 * 2**20  # 128 questions of 255 options come to about 2 MB
_FIRST_PAUSE_SECONDS = 0.2  # three tries must fit in a hook's 1.5 s
_LONGEST_PAUSE_SECONDS = 60
_LONGEST_WAIT_SECONDS = 3600  # sockets and locks refuse an infinite timeout
_KEEP_OPEN_SECONDS = 60  # an agent's calls are seconds apart, and httpx's own 5 s would mean a handshake for most
_DEEPEST_MESSAGE = 4
_TOO_LONG = re.compile(r"(?i)prompt is too long|context[ _](?:length|size|window)")
Result = TypeVar("Result")


class KeyRefusedError(ModelError):
    """The server wants a key, or another one."""


class _PassingError(ModelError):
    """Another try may succeed."""

    def __init__(self, message: str, pause: float | None = None) -> None:
        super().__init__(message)
        self.pause = pause


def within(deadline: float, endpoint: Endpoint, work: Callable[[], Result]) -> Result:
    """Socket timeouts bound each read, but neither their sum nor a name lookup, so the work gets a thread to leave."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    seconds = _time_left(deadline, endpoint)
    # Redaction needs the context, for the secrets that were seen whole.
    threading.Thread(target=contextvars.copy_context().run, args=(run,), name="wince-hosted", daemon=True).start()
    try:
        return outcome.result(seconds)
    except TimeoutError:
        raise _late(endpoint) from None


def exchange(endpoint: Endpoint, route: str, body: object, deadline: float, tries: int = TRIES) -> Any:
    """Posts `body`, or gets if it is None. Call it `within` the deadline."""
    content = None if body is None else json.dumps(body, ensure_ascii=False, allow_nan=False).encode(errors="replace")
    tried = 0
    while True:
        try:
            return _try_once(endpoint, route, content, deadline)
        except _PassingError as error:
            backoff = _FIRST_PAUSE_SECONDS * 2**tried * random.uniform(0.75, 1)
            pause, tried = backoff if error.pause is None else error.pause, tried + 1
            if tried >= tries or pause >= min(deadline - time.monotonic(), _LONGEST_PAUSE_SECONDS):
                raise ModelError(str(error)) from None
            time.sleep(pause)


def complaint(body: Any, depth: int = 0) -> str:
    """The message in an error's body, wherever this provider puts it."""
    if depth > _DEEPEST_MESSAGE:
        return ""
    if isinstance(body, list):
        return "; ".join(complaint(item, depth + 1) for item in body[:5])
    if not isinstance(body, dict):
        return "" if body is None else str(body)
    if isinstance(body.get("loc"), list) and "msg" in body:
        return f"{'.'.join(map(str, body['loc']))}: {body['msg']}"
    fields = [body[name] for name in ("error", "errors", "message", "detail") if body.get(name)]
    return complaint(fields[0], depth + 1) if fields else ""


def _try_once(endpoint: Endpoint, route: str, content: bytes | None, deadline: float) -> Any:
    method, declared = ("GET", {}) if content is None else ("POST", {"Content-Type": "application/json"})
    pool = _pool(endpoint.network)
    request = httpx.Request(
        method,
        endpoint.url(route),
        headers={**endpoint.headers, **declared},
        content=content,
        extensions={"timeout": httpx.Timeout(_time_left(deadline, endpoint)).as_dict()},
    )
    try:
        with contextlib.closing(pool.handle_request(request)) as response:
            received = _read(response, endpoint, deadline)
    except httpx.TimeoutException:
        raise _late(endpoint) from None
    except (httpx.HTTPError, UnicodeError) as error:
        cause = endpoint.quote(str(error) or type(error).__name__)
        remedy = f"check the network, that the server is up, and {endpoint.setting}"
        raise _PassingError(f"{endpoint} could not be reached ({cause}); {remedy}") from None
    if not response.is_success:
        raise _refusal(response, received, endpoint)
    try:
        return json.loads(received)
    except (ValueError, RecursionError):
        text = endpoint.quote(received.decode(errors="replace"))
        raise ModelError(f"{endpoint} did not answer in JSON ({text}); check {endpoint.setting}") from None


def _read(response: httpx.Response, endpoint: Endpoint, deadline: float) -> bytes:
    received = bytearray()
    for chunk in response.iter_raw():
        received += chunk
        _time_left(deadline, endpoint)
        if len(received) > MAX_RESPONSE_BYTES:
            raise ModelError(f"{endpoint} sent more than {MAX_RESPONSE_BYTES >> 20} MB; check {endpoint.setting}")
    return bytes(received)


def _refusal(response: httpx.Response, received: bytes, endpoint: Endpoint) -> ModelError:
    status, text = response.status_code, received.decode(errors="replace")
    with contextlib.suppress(ValueError, RecursionError):
        text = complaint(json.loads(received)) or text
    text = endpoint.quote(text)
    cause = f"{endpoint} answered {status}" + (f" ({text})" if text else "")
    if status in (408, 429) or status >= 500:
        pause = _pause_asked(response.headers)
        when = f"in {pause:.0f} s" if pause and pause >= 1 else "later"
        return _PassingError(f"{cause}; try again {when}, or choose another model", pause)
    if status == 413 or (status in (400, 422) and _TOO_LONG.search(text)):
        return TooLongError(f"{cause}; shorten the state, or choose a model that reads more")
    if status in (401, 403):
        places = f"in {endpoint.provider.key_variable} or with `{keys.command(endpoint.provider)}`"
        return KeyRefusedError(f"{cause}; set a valid key {places}")
    if status == 402:
        return ModelError(f"{cause}; check the account's credit")
    if status < 400:
        return ModelError(f"{cause}; redirects are not followed, so put the final address in {endpoint.setting}")
    suspect = endpoint.setting if status in (404, 405) else "the questions"
    return ModelError(f"{cause}; check the model's id and {suspect}")


def _pause_asked(headers: httpx.Headers) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", value := headers.get(name, "")):
            return float(value) * unit
    try:
        return max(0.0, email.utils.parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None


@functools.cache
def _pool(network: Network) -> httpx.HTTPTransport:
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=32, keepalive_expiry=_KEEP_OPEN_SECONDS)
    try:
        return httpx.HTTPTransport(verify=_trusted(network), proxy=network.proxy or None, limits=limits)
    except OSError as error:
        raise ModelError(f"the certificates cannot be read ({error}); check SSL_CERT_FILE and SSL_CERT_DIR") from None
    except (httpx.InvalidURL, ValueError, ImportError):
        raise ModelError("the proxy cannot be used; give HTTPS_PROXY or HTTP_PROXY an http(s) address") from None


def _trusted(network: Network) -> ssl.SSLContext:
    if not network.secure:
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # loading the authorities is slow, and plain HTTP needs none
    file, folder = network.certificate_file or None, network.certificate_folder or None
    if file or folder:
        return ssl.create_default_context(cafile=file, capath=folder)
    return httpx.create_ssl_context(trust_env=False)


def _time_left(deadline: float, endpoint: Endpoint) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise _late(endpoint)
    return min(seconds, _LONGEST_WAIT_SECONDS)


def _late(endpoint: Endpoint) -> ModelError:
    return ModelError(f"{endpoint} did not answer in time; allow a longer deadline, or choose a faster model")
