"""Runs the real pi against a scripted model on loopback, with an empty environment and a scratch HOME."""

import json
import os
import pty
import select
import shutil
import subprocess
import termios
import threading
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import wince
from tests.acceptance.hosts import HOSTS, needs
from tests.loopback import Handler, Server

PROGRAM = HOSTS / "node_modules/.bin/pi"
PACKAGE = Path(wince.__file__).parent / "packages/pi"
NODE = shutil.which("node", path=f"{HOSTS / 'node/bin'}:{os.environ['PATH']}")
MODELS = [{"id": "big", "reasoning": True}, {"id": "middle", "reasoning": True}, {"id": "small"}]


def _can_run():
    version = NODE and subprocess.run([NODE, "--version"], capture_output=True, text=True).stdout
    return PROGRAM.exists() and bool(version) and int(version[1:].split(".")[0]) >= 22


needs_pi = needs("pi or Node 22", _can_run())


@dataclass
class Say:
    text: str


def _stream(step):
    if step is None or isinstance(step, Say):
        delta, reason = {"content": step.text if step else "done"}, "stop"
    else:
        calls = [("bash", {"command": one}) if isinstance(one, str) else one for one in _as_list(step)]
        functions = [{"name": tool, "arguments": json.dumps(given)} for tool, given in calls]
        named = [{"id": f"call_{uuid.uuid4().hex[:16]}", "type": "function", "function": one} for one in functions]
        delta, reason = {"tool_calls": [one | {"index": index} for index, one in enumerate(named)]}, "tool_calls"
    choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": reason}
    chunk = {"id": uuid.uuid4().hex, "choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}
    return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"


def _as_list(step):
    return step if isinstance(step, list) else [step]


class _ScriptedModel(Handler):
    def do_POST(self):
        body = self.body()
        pi = self.server.pi
        if self.path.endswith("/chat/completions"):
            pi.requests.append(body)
            # Requests without tools are side errands, such as the summary for a compaction.
            step = pi.script.pop(0) if body.get("tools") and pi.script else None
            self.reply(200, _stream(step() if callable(step) else step), "text/event-stream")
        else:
            self._other(body)

    def do_GET(self):
        self._other(None)

    def _other(self, body):
        handler = self.server.pi.routes.get(self.path.partition("?")[0])
        answer = handler and handler(body, self.headers)
        self.reply(200 if answer else 404, json.dumps(answer or {}))


class Pi:
    """A user's pi, whose provider `fake` follows a script. Use it in a `with` block.

    A step of a script is a shell command, a tool's name with its input, a list of those to call together, `Say`,
    None, which ends the turn, or a function that gives one of these.
    """

    def __init__(self, home, project, **variables):
        self.home, self.project, self.folder = home, project, home / ".pi/agent"
        self.script, self.requests = [], []
        self.routes = {}
        """Other paths of the server. From the body and the headers, each gives the JSON to answer with."""
        self._server = Server(_ScriptedModel, pi=self)
        self.url = self._server.url
        self.variables = {
            "HOME": str(home),
            "TMPDIR": str(home),
            "PATH": f"{PROGRAM.parent}:{Path(NODE).parent}:/usr/bin:/bin",
            "PI_OFFLINE": "1",
            "PI_SKIP_VERSION_CHECK": "1",
            "WINCE_DEADLINE": "8",
            **variables,
        }
        fake = {"baseUrl": f"{self.url}/v1", "api": "openai-completions", "apiKey": "made-up", "models": MODELS}
        self.configure("models", providers={"fake": fake})
        self.configure("settings", defaultProvider="fake", defaultModel="big")

    def __enter__(self):
        self._server.__enter__()
        return self

    def __exit__(self, *_):
        self._server.__exit__()

    def configure(self, name, **values):
        """Adds to one of pi's own files: `settings`, `models` or `auth`."""
        path = self.folder / f"{name}.json"
        self.folder.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | values))

    def command(self, *arguments, **variables):
        done = subprocess.run(
            [PROGRAM, *map(str, arguments)],
            cwd=self.project,
            env=self.variables | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        self.errors = done.stderr
        return done.stdout

    def run(self, prompt, script=(), flags=(), **variables):
        """One run with nobody to ask. Returns pi's events."""
        self.script = list(script)
        output = self.command("--mode", "json", *flags, "--", *_as_list(prompt), **variables)
        assert self.script == [], output + self.errors
        return [json.loads(line) for line in output.split("\n") if line]

    def rpc(self, *flags, **variables):
        return Rpc(self, flags, self.variables | variables)

    @contextmanager
    def terminal(self, prompt, script):
        self.script = list(script)
        ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (50, 160))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        variables = self.variables | {"TERM": "xterm-256color"}
        with subprocess.Popen([PROGRAM, "--no-approve", prompt], cwd=self.project, env=variables, **streams) as process:
            try:
                yield Terminal(self, ours)
            finally:
                process.kill()
                os.close(ours)
                os.close(theirs)

    @property
    def conversation(self):
        """As the model last saw it."""
        return json.dumps(self.requests[-1]["messages"], ensure_ascii=False)

    @property
    def results(self):
        """The text of each tool's result, as the model last saw it."""
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == "tool"]


class Terminal:
    def __init__(self, pi, descriptor):
        self._pi, self._descriptor = pi, descriptor

    def answer(self, shown, keys, after=0):
        """Types once the text is drawn, and the model has had this many requests."""
        screen = b""
        while shown.encode() not in screen:
            assert select.select([self._descriptor], [], [], 60)[0], screen.decode(errors="replace")[-3000:]
            drawn = os.read(self._descriptor, 1 << 16)
            screen = screen + drawn if len(self._pi.requests) >= after else b""
        os.write(self._descriptor, keys.encode())


class Rpc:
    """pi with someone at the keyboard. Use it in a `with` block."""

    def __init__(self, pi, flags, variables):
        self.pi, self.events, self.dialogs = pi, [], []
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self._process = subprocess.Popen(
            [PROGRAM, "--mode", "rpc", *map(str, flags)], cwd=pi.project, env=variables, **pipes
        )
        self._watchdog = threading.Timer(240, self._process.kill)
        self._watchdog.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate()
        self._watchdog.cancel()

    def write(self, **message):
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def send(self, answers=(), settles=False, **command):
        """Returns pi's response, once the work that the command started is over.

        Each dialog takes the next answer: a text, a truth value, None to cancel, or a function of the dialog.
        """
        name, answers, response = uuid.uuid4().hex, list(answers), None
        self.write(id=name, **command)
        for line in self._process.stdout:
            self.events.append(event := json.loads(line))
            if event.get("method") in ("select", "confirm", "input", "editor"):
                self._answer(event, answers.pop(0) if answers else None)
            if event["type"] == "response" and event.get("id") == name:
                response = event
                if (event.get("data") or {}).get("disposition") != "started" and not settles:
                    return response
            if event["type"] == "agent_settled" and response:
                return response
        raise AssertionError(f"pi ended during {command}")

    def prompt(self, text, script=(), answers=(), settles=False):
        """`settles` is for a slash command that starts a run."""
        self.pi.script = list(script)
        response = self.send(answers, settles, type="prompt", message=text)
        assert response["success"], response
        assert self.pi.script == []

    def queueing(self, kind, text, step):
        """A step before which the user types a `steer` or a `follow_up`."""
        return lambda: self.write(type=kind, message=text) or step

    @property
    def notices(self):
        return [event["message"] for event in self.events if event.get("method") == "notify"]

    def _answer(self, dialog, answer):
        self.dialogs.append(dialog)
        answer = answer(dialog) if callable(answer) else answer
        field = "confirmed" if isinstance(answer, bool) else "value"
        given = {"cancelled": True} if answer is None else {field: answer}
        self.write(type="extension_ui_response", id=dialog["id"], **given)
