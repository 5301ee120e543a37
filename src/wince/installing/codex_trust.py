"""Finds out whether Codex trusts a project and its hooks. Only the user grants that, in Codex."""

import hashlib
import json
import re
import shutil
import subprocess
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from wince import __version__
from wince.hosts.fields import Row, mapping_in, object_in, objects_in, text_in
from wince.installing.codex_settings import Hook

TRUSTED, UNREAD = "trusted", "not read by Codex"
_SECONDS = 20


class Listing(NamedTuple):
    """What Codex itself says."""

    hooks: list[Row]
    problems: list[str]

    def status(self, hook: Hook) -> str:
        return next((status_of(one) for one in self.hooks if one.get("key") == _key(hook)), UNREAD)


def status_of(listed: Row) -> str:
    status = text_in(listed, "trustStatus")
    return "disabled" if listed.get("enabled") is False else TRUSTED if status == "managed" else status


def listing(project: Path, with_plugins: bool) -> Listing | None:
    """None if Codex is not on the PATH, or does not answer."""
    if not (program := shutil.which("codex")):
        return None
    quiet = ["-c", "analytics.enabled=false", *([] if with_plugins else ["-c", "features.plugins=false"])]
    try:
        with subprocess.Popen(
            [program, *quiet, "app-server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=project,
        ) as server:
            watchdog = threading.Timer(_SECONDS, server.terminate)
            watchdog.start()
            try:
                _request(server, "initialize", {"clientInfo": {"name": "wince", "version": __version__}})
                found = objects_in(_request(server, "hooks/list", {"cwds": [str(project)]}), "data")
            finally:
                watchdog.cancel()
                server.terminate()
    except OSError:
        return None
    if not found:
        return None
    problems = [*(found[0].get("warnings") or []), *(text_in(one, "message") for one in objects_in(found[0], "errors"))]
    return Listing(objects_in(found[0], "hooks"), list(map(str, problems)))


def _request(server: subprocess.Popen[bytes], method: str, parameters: Row) -> Row:
    assert server.stdin and server.stdout
    server.stdin.write(json.dumps({"id": method, "method": method, "params": parameters}).encode() + b"\n")
    server.stdin.flush()
    replies = (object_in(line.decode(errors="replace")) or {} for line in server.stdout)
    return next((mapping_in(reply, "result") for reply in replies if reply.get("id") == method), {})


def trusts_project(config: Mapping[str, Any], project: Path) -> bool:
    return mapping_in(mapping_in(config, "projects"), str(project)).get("trust_level") == TRUSTED


def recorded_status(config: Mapping[str, Any], hook: Hook) -> str:
    """From the user's `config.toml`, worked out as Codex 0.177 does it."""
    state = mapping_in(mapping_in(mapping_in(config, "hooks"), "state"), _key(hook))
    if state.get("enabled") is False:
        return "disabled"
    if not (recorded := state.get("trusted_hash")):
        return "untrusted"
    handler = ({"async": False} if hook.handler.get("type") == "command" else {}) | hook.handler
    definition = {"event_name": _event_name(hook), "hooks": [handler]}
    text = json.dumps(definition, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return TRUSTED if recorded == f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}" else "modified"


def _event_name(hook: Hook) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", hook.event).lower()


def _key(hook: Hook) -> str:
    return f"{hook.path}:{_event_name(hook)}:{hook.group}:{hook.position}"
