"""A server on loopback that stands in for every hosted provider.

    with StandIn() as server:
        server.leaning = {"risky": [0.1, 0.9]}  # by question id, in the order of its options
        server.script = [Reply(status=500)]  # served first, one for each request
        connect("typesafe", {"HOME": scratch, **server.variables()})
        server.requests[-1].body

Unless told otherwise, it gives 0.8 to the first option, which for a yes/no question is "no".
"""

import contextlib
import json
import socket
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from tests.loopback import Handler, Server
from wince.models.hosted.providers import PROVIDERS

KEY, ACCOUNT, VERSION = "stand-in-key", "account1", "stand-in-1.0"
USAGE = {"input_tokens": 12, "output_tokens": 3}


@dataclass
class Reply:
    body: Any = None
    """JSON, or bytes to send as they are. None is the usual answer, or a short error under an error's status."""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0
    drip: float = 0
    """Seconds between the bytes of the body."""
    drip_headers: bool = False
    hang_up: bool = False


@dataclass
class Received:
    method: str
    path: str
    headers: dict[str, str]
    body: Any
    client_port: int


def listed(name, modality="decisions"):
    """An entry in llama.cpp's list of models."""
    return {"id": name, "architecture": {"output_modalities": [modality]}}


@contextlib.contextmanager
def dead_address() -> Iterator[str]:
    """Refuses connections. The port stays ours, so nothing else can be reached through it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


class StandIn(Server):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self):
        super().__init__(_Handler)
        self.requests: list[Received] = []
        self.script: list[Reply] = []
        self.usual = Reply()
        self.leaning: dict[str, list[float]] = {}
        self.models = [listed("chatty", "text"), listed("laya"), listed("kev")]
        self.closing = threading.Event()
        self.connections: list[socket.socket] = []

    def __exit__(self, *_):
        self.closing.set()
        super().__exit__()
        # A later stand-in may get this port, and must not inherit a client's open connection to this one.
        for connection in self.connections:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def addresses(self):
        """Points every provider here. These are all `WINCE_*`, so a hook forwards them."""
        return {provider.url_variables[0]: self.url for provider in PROVIDERS.values()}

    def variables(self):
        keys = {provider.key_variable: KEY for provider in PROVIDERS.values()}
        return self.addresses() | keys | {"CLOUDFLARE_ACCOUNT_ID": ACCOUNT}

    def answer(self, request):
        body = request.body
        if request.method == "GET":
            return {"data": self.models}
        if request.path.endswith("/ai/run"):
            return {"success": True, "result": {"state": "Completed", "result": self._system_one(body["input"])}}
        if request.path.endswith("/v1/decisions"):
            return {"model": VERSION, "answers": [self._decision(one) for one in body["questions"]], "usage": USAGE}
        if request.path.endswith("/v1/messages"):
            fields = body["tools"][0]["input_schema"]["properties"]
            given = {name: self._spread(name, one["required"]) for name, one in fields.items()}
            call = {"type": "tool_use", "name": body["tools"][0]["name"], "input": given}
            return {"model": VERSION, "stop_reason": "tool_use", "content": [call], "usage": USAGE}
        return self._system_one(body)

    def _spread(self, name, options):
        rest = len(options) - 1
        return dict(zip(options, self.leaning.get(name, [0.8] + [0.2 / rest] * rest), strict=True))

    def _typed(self, name, kind, criteria):
        if kind == "noul":
            return {"type": kind, "noul": self._spread(name, ["false", "true"])["true"]}
        spread = self._spread(name, list(criteria if kind == "choice" else range(len(criteria))))
        value = max(spread, key=spread.get) if kind == "choice" else sum(level * p for level, p in spread.items())
        return {"type": kind, kind: value, "probabilities": spread, "confidence": 0.5}

    def _system_one(self, body):
        answers = {name: self._typed(name, one["type"], one.get("criteria")) for name, one in body["questions"].items()}
        return {"model": VERSION, "answers": answers, "usage": USAGE}

    def _decision(self, question):
        name, kind = question["name"], question["type"]
        if kind == "predicate":
            return {"type": kind, "name": name, "probability": self._typed(name, "noul", None)["noul"]}
        answer = self._typed(name, kind, question.get("levels") or [one["value"] for one in question["choices"]])
        spread = [{"value": value, "probability": p} for value, p in answer["probabilities"].items()]
        return answer | {"name": name, "probabilities": spread}


class _Handler(Handler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.append(self.connection)
        with contextlib.suppress(OSError):
            super().handle()

    def do_POST(self):
        server, sent = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Received(self.command, self.path, headers, json.loads(sent or "null"), self.client_address[1])
        server.requests.append(request)
        reply = server.script.pop(0) if server.script else server.usual
        if server.closing.wait(reply.delay) or reply.hang_up:
            self.close_connection = True
            return
        body = reply.body
        if body is None:
            body = server.answer(request) if reply.status == 200 else {"detail": {"message": "as scripted"}}
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        fields = {"Content-Type": "application/json", "Content-Length": len(content), **reply.headers}
        lines = [f"HTTP/1.1 {reply.status} Reply", *(f"{name}: {value}" for name, value in fields.items()), "", ""]
        self._write("\r\n".join(lines).encode(), reply.drip if reply.drip_headers else 0)
        self._write(content, reply.drip)

    def do_GET(self):
        self.do_POST()

    def _write(self, content, drip):
        for piece in [bytes([byte]) for byte in content] if drip else [content]:
            self.wfile.write(piece)
            self.server.closing.wait(drip)
