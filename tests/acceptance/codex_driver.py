"""Runs the real Codex against a scripted model on loopback, with an empty environment and a scratch HOME."""

import contextlib
import json
import os
import re
import subprocess
import threading
import uuid
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from tests.acceptance.hosts import HOSTS, needs
from tests.loopback import Handler, Server


def find_codex():
    named = os.environ.get("CODEX_PROGRAM")
    return Path(named) if named else next(HOSTS.glob("node_modules/@openai/codex-*/vendor/*/bin/codex"), None)


needs_codex = needs("Codex", find_codex())


def script(tool, given):
    """One call in code mode, which is all that the default model is offered."""
    return {"type": "custom_tool_call", "name": "exec", "input": f"text(await tools.{tool}({json.dumps(given)}));"}


def shell(command, **options):
    return script("exec_command", {"cmd": command, "login": False, "yield_time_ms": 30_000, **options})


def collaboration(name, **arguments):
    return {"type": "function_call", "namespace": "collaboration", "name": name, "arguments": json.dumps(arguments)}


def saying(text, tokens=100):
    """Ends the turn. Two million tokens make Codex compact before the next one."""
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "content": content, "tokens": tokens}


def approval_in(stop):
    return re.search(r"`(approve \w+)`", stop)[1]


class _ScriptedModel(Handler):
    def do_POST(self):
        request = self.body()
        item = saying("done")
        if not (request.get("text") or {}).get("format"):  # side errands, such as naming the session
            agent = "subagent" if "x-openai-subagent" in self.headers else "main"
            self.server.seen[agent] = json.dumps(request["input"])
            item = dict(self.server.steps[agent].pop(0)) if self.server.steps[agent] else item
        tokens, key = item.pop("tokens", 100), uuid.uuid4().hex
        usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
        events = {
            "response.created": {"response": {"id": key}},
            "response.output_item.done": {"item": item | ({"call_id": f"call_{key}"} if "name" in item else {})},
            "response.completed": {"response": {"id": key, "usage": usage}},
        }
        self.stream(events)


@dataclass
class Codex:
    home: Path
    project: Path
    model: Server

    @property
    def variables(self):
        (self.home / "tmp").mkdir(exist_ok=True)
        places = {"HOME": str(self.home), "TMPDIR": str(self.home / "tmp"), "PATH": "/usr/bin:/bin"}
        return places | {"SCRIPTED_KEY": "made-up", "WINCE_DEADLINE": "8"}

    def configure(self, *keys, **values):
        path = self.home / ".codex/config.toml"
        path.parent.mkdir(exist_ok=True)
        settings = table = tomlkit.parse(path.read_text() if path.exists() else "")
        for key in keys:
            table = table.setdefault(key, {})
        table.update(values)
        path.write_text(tomlkit.dumps(settings))

    def stops(self):
        """The reasons for which the main agent's calls were blocked."""
        return re.findall(r'blocked by PreToolUse hook: ((?:[^"\\]|\\.)*)', self.model.seen["main"])

    @contextlib.contextmanager
    def _app_server(self):
        """What Codex's own interfaces talk to. Yields a way to send, and the messages that come."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([find_codex(), "app-server"], cwd=self.home, env=self.variables, **pipes) as server:
            watchdog = threading.Timer(180, server.kill)
            watchdog.start()
            messages = map(json.loads, server.stdout)

            def send(**message):
                print(json.dumps(message), file=server.stdin, flush=True)

            def request(method, **parameters):
                send(id=method, method=method, params=parameters)
                return next(one for one in messages if one.get("id") == method)["result"]

            try:
                request("initialize", clientInfo={"name": "test", "version": "1"})
                yield request, send, messages
            finally:
                watchdog.cancel()
                server.terminate()

    def trust(self, but=""):
        """What the user does at Codex's first start."""
        self.configure("projects", str(self.project), trust_level="trusted")
        with self._app_server() as (request, _, _):
            (listed,) = request("hooks/list", cwds=[str(self.project)])["data"]
        assert listed["warnings"] == listed["errors"] == []
        for hook in listed["hooks"]:
            if hook["eventName"] != but:
                # A plugin's hook has a second hash, of the plugin's files.
                hashes = zip(("trusted_hash", "trusted_content_hash"), hook["currentHash"].split("/"), strict=False)
                self.configure("hooks", "state", hook["key"], **dict(hashes))

    def attend(self, prompt, steps, answers):
        """One turn with a person at the dialog. Each answer is a function. Returns what they were asked."""
        self.model.steps, asked = {"main": list(steps), "subagent": []}, []
        with self._app_server() as (request, send, messages):
            thread = request("thread/start", cwd=str(self.project), approvalPolicy="on-request")["thread"]["id"]
            request("turn/start", threadId=thread, input=[{"type": "text", "text": prompt}])
            for message in messages:
                if message.get("method") == "mcpServer/elicitation/request":
                    asked.append(message["params"]["message"])
                    if answer := answers[len(asked) - 1]():
                        send(id=message["id"], result=answer)
                elif message.get("method") == "turn/completed":
                    break
        assert self.model.steps["main"] == []
        return asked

    def run(self, prompt, steps=(), subagent=(), resume=False):
        """`codex exec`. Returns the conversation as the model last saw it."""
        self.model.steps = {"main": list(steps), "subagent": list(subagent)}
        arguments = [find_codex(), "exec", *(["resume", "--last"] if resume else []), "-"]
        done = subprocess.run(
            arguments, input=prompt, cwd=self.project, env=self.variables, text=True, capture_output=True, timeout=180
        )
        assert done.returncode == 0, done.stderr
        assert self.model.steps == {"main": [], "subagent": []}, done.stderr
        return self.model.seen["main"]


@contextlib.contextmanager
def scripted_codex(home, project):
    with Server(_ScriptedModel, steps={"main": [], "subagent": []}, seen={}) as model:
        codex, address = Codex(home, project, model), f"{model.url}/v1"
        codex.configure(model_provider="scripted", check_for_update_on_startup=False, sandbox_mode="danger-full-access")
        codex.configure("analytics", enabled=False)
        codex.configure("features", plugins=False, apps=False)  # both would call the vendor at start
        provider = {"name": "scripted", "base_url": address, "env_key": "SCRIPTED_KEY", "wire_api": "responses"}
        codex.configure("model_providers", "scripted", **provider)
        yield codex
