"""Runs the real Claude Code against a scripted model on loopback, with an empty environment and a scratch HOME."""

import json
import os
import subprocess
import uuid
from pathlib import Path

from tests.acceptance.hosts import HOSTS, needs
from tests.loopback import Handler, Server


def find_claude():
    named = os.environ.get("CLAUDE_PROGRAM")
    return Path(named) if named else next(HOSTS.glob("node_modules/@anthropic-ai/claude-code-*/claude"), None)


needs_claude = needs("Claude Code", find_claude())


def _events(command):
    if command is None:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
    else:
        tool, given = ("Bash", {"command": command}) if isinstance(command, str) else command
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
    usage = {"input_tokens": 10, "output_tokens": 1}
    message = {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [],
    }
    return {
        "message_start": {"message": message | {"usage": usage}},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": "tool_use" if command else "end_turn"}, "usage": usage},
        "message_stop": {},
    }


def _is_connecting(command, request):
    """Claude Code starts without an MCP server that is slow to answer, and names its tools when it has."""
    is_mcp = isinstance(command, tuple) and command[0].startswith("mcp__")
    return is_mcp and command[0] not in json.dumps(request) and len(request["messages"]) < 80


class _ScriptedModel(Handler):
    def do_POST(self):
        request = self.body()
        self.server.conversation = json.dumps(request.get("messages"))
        if request.get("tools"):
            self.server.requests.append(request)
        if "unknown" in request["model"]:
            return self._refuse(request["model"])
        # Requests without tools are side errands, such as naming the session.
        command = self.server.commands.pop(0) if request.get("tools") and self.server.commands else None
        if _is_connecting(command, request):
            self.server.commands.insert(0, command)
            command = "sleep 1"
        self.stream(_events(command))

    def _refuse(self, model):
        error = {"type": "invalid_request_error", "message": f"model: {model}"}
        self.reply(400, json.dumps({"type": "error", "error": error}))


def environment(home):
    quiet = ("DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC")
    # Left to itself it prefers zsh, where a pattern with no match is an error.
    places = {"HOME": str(home), "TMPDIR": str(home), "PATH": "/usr/bin:/bin", "SHELL": "/bin/bash"}
    return dict.fromkeys(quiet, "1") | places | {"ANTHROPIC_API_KEY": "made-up", "WINCE_DEADLINE": "8"}


def run_claude(home, project, prompt, commands=(), flags=(), requests=None, **variables):
    """The model tries each command in turn. Returns the conversation as it last saw it.

    A command may also be a tool's name with its input, or None, which ends the turn of the agent or of a subagent.
    The agent's requests are added to the list `requests`. A model with "unknown" in its name is refused.
    """
    requests = [] if requests is None else requests
    with Server(_ScriptedModel, commands=list(commands), conversation="", requests=requests) as server:
        variables = environment(home) | {"ANTHROPIC_BASE_URL": server.url} | variables
        arguments = [find_claude(), "-p", *flags, "--permission-mode", "dontAsk", "--allowedTools", "Bash"]
        arguments += sorted({command[0] for command in commands if isinstance(command, tuple)})
        subprocess.run(arguments, input=prompt, cwd=project, env=variables, text=True, check=True, timeout=120)
        assert server.commands == []
        return server.conversation
