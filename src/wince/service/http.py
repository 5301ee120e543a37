"""The System One protocol over HTTP. A client can add judgments to the ledger, but no outcomes."""

import hmac
import sys
import uuid
import zlib
from collections.abc import Mapping
from typing import Any

import anyio
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from wince.addresses import is_loopback
from wince.asking import Asker, error_type, parse_json
from wince.decision import questions
from wince.decision.model import ModelError, TooLongError
from wince.decision.questions import QuestionError
from wince.models import names
from wince.models.chain import Chain
from wince.storage import well_formed

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

DEFAULT = "jev-latest"
_RELEASE_DATE = "2026-12-25"
_BODY_SECONDS = 30
_ERROR_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
}


class _Service:
    def __init__(
        self, asker: Asker, chains: Mapping[str, Chain], key: str, max_bytes: int, max_queue: int, at_once: int
    ) -> None:
        self._asker, self._chains, self._key, self._max_bytes = asker, chains, key, max_bytes
        self._places, self._workers = max_queue + at_once, anyio.CapacityLimiter(at_once)

    def _admit(self, request: Request) -> None:
        if not self._key:
            # A web page can reach loopback too, directly or under a name that it has pointed there.
            pages = [request.headers[name].split("://")[-1] for name in ("host", "origin") if name in request.headers]
            if not all(map(is_loopback, pages)):
                raise HTTPException(403, "Without a key, only loopback names are served. Set WINCE_SERVE_KEY")
            return
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(token.strip().encode(), self._key.encode()):
            message = "The key is missing or wrong. Send it as `Authorization: Bearer KEY`"
            raise HTTPException(401, message, {"www-authenticate": "Bearer"})

    async def models(self, request: Request) -> JSONResponse:
        self._admit(request)
        described = {name: "The server's default" if name == DEFAULT else "Served by Wince" for name in self._chains}
        listed = [{"name": n, "description": text, "release_date": _RELEASE_DATE} for n, text in described.items()]
        return _reply(200, {"models": listed})

    async def system_one(self, request: Request) -> JSONResponse:
        self._admit(request)
        if not self._places:
            raise HTTPException(429, "The queue is full. Try again shortly", {"retry-after": "1"})
        self._places -= 1
        try:
            body = await self._body(request)
            return _reply(200, await anyio.to_thread.run_sync(self._answer, body, limiter=self._workers))
        finally:
            self._places += 1

    def _answer(self, body: bytes) -> dict[str, Any]:
        """A client picks among the models that the operator serves. It cannot name an address or spend other keys."""
        request = questions.Request.from_wire(parse_json(body))
        name = DEFAULT if request.model is None or names.is_jev(request.model) else request.model
        name = names.LOCAL if name.startswith(f"{names.LOCAL}:") else name
        if name not in self._chains:
            raise QuestionError(["model"], f"is not served here; use one of {', '.join(self._chains)}")
        return self._asker.answer(request, self._chains[name]).to_wire()

    async def _body(self, request: Request) -> bytes:
        if request.headers.get("content-type", "").startswith("multipart/"):
            raise HTTPException(415, "Wince's models cannot read images. Send JSON, without assets")
        body = bytearray()
        try:
            with anyio.fail_after(_BODY_SECONDS):
                async for chunk in request.stream():
                    body += chunk
                    self._check_size(body)
        except (TimeoutError, ClientDisconnect):
            raise HTTPException(408, "The body did not arrive. Send it again") from None
        encoding = request.headers.get("content-encoding", "identity").strip().lower()
        return bytes(body) if encoding == "identity" else self._unpacked(bytes(body), encoding)

    def _unpacked(self, packed: bytes, encoding: str) -> bytes:
        if encoding not in ("zstd", "gzip"):
            raise HTTPException(415, "That Content-Encoding is not read here. Use zstd, gzip or none")
        body = bytearray()
        while packed:
            frame = zstd.ZstdDecompressor() if encoding == "zstd" else zlib.decompressobj(zlib.MAX_WBITS | 16)
            try:
                body += frame.decompress(packed, self._max_bytes + 1)
            except (zstd.ZstdError, zlib.error):
                break
            self._check_size(body)
            if not frame.eof:
                break
            packed = frame.unused_data
        if packed:
            raise QuestionError([], f"is not valid {encoding}, or is cut short")
        return bytes(body)

    def _check_size(self, body: bytearray) -> None:
        if len(body) > self._max_bytes:
            raise HTTPException(413, f"The body is over {self._max_bytes:,} bytes. Send less, or raise --max-bytes")


def _reply(status: int, body: Any, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse(body, status, {"x-typesafe-request-id": uuid.uuid4().hex, **(headers or {})})


async def _failure(_request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, QuestionError):
        place = [part if isinstance(part, int) else well_formed(part) for part in error.location]
        message = well_formed(str(error))
        return _reply(422, {"detail": [{"loc": ["body", *place], "msg": message, "type": "value_error"}]})
    if isinstance(error, HTTPException):
        detail = {"error_type": _ERROR_TYPES.get(error.status_code, "invalid_request"), "message": error.detail}
        return _reply(error.status_code, {"detail": detail}, error.headers)
    if isinstance(error, ModelError):
        detail = {"error_type": error_type(error), "message": str(error)}
        return _reply(413 if isinstance(error, TooLongError) else 503, {"detail": detail})
    return _reply(500, {"detail": {"error_type": "internal_error", "message": "The server's log has the cause"}})


def application(
    asker: Asker, chains: Mapping[str, Chain], key: str, max_bytes: int, max_queue: int, at_once: int
) -> Starlette:
    service = _Service(asker, chains, key, max_bytes, max_queue, at_once)
    routes = [Route("/v1/systemone", service.system_one, methods=["POST"]), Route("/v1/models", service.models)]
    caught = (QuestionError, HTTPException, ModelError, Exception)
    return Starlette(routes=routes, exception_handlers=dict.fromkeys(caught, _failure))
