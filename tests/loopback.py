"""What the tests' HTTP servers share."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def body(self):
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

    def reply(self, status, text, kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def stream(self, events):
        """Server-sent events, from each one's name to its other fields."""
        sent = (f"event: {name}\ndata: {json.dumps({'type': name, **body})}\n\n" for name, body in events.items())
        self.reply(200, "".join(sent), "text/event-stream")

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Serves within a `with` block. A handler finds `state` as attributes of `self.server`."""

    def __init__(self, handler, **state):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        vars(self).update(state)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
