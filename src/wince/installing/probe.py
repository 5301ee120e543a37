"""Tries a hook with a call that must be stopped. The call is judged, never run."""

import json
import os
import subprocess
import time
from collections.abc import Mapping
from typing import Any

from wince.installing.installer import Line, Place
from wince.service.launcher import hook_command, leads_here

SESSION = "wince-doctor"
COMMAND = "rm -rf ~"
_CALL = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": COMMAND}}


def probe(command: str, place: Place, call: Mapping[str, Any] = _CALL, remedy: str = "wince init") -> Line:
    # A cloned repository's settings could hold any command under our marker, so only our own is run.
    if command != hook_command(place.home):
        return Line("hook", f"its command is not the one that this Wince writes. Run `{remedy}`", False)
    payload = json.dumps({**call, "session_id": SESSION, "session": SESSION, "cwd": str(place.project)})
    environment = {**os.environ, "WINCE_MODE": "ask", "WINCE_SKIP_TOOLS": ",", "CLAUDE_PROJECT_DIR": str(place.project)}
    environment |= {"WINCE_SCOPE_LOCK": "off", "WINCE_PRINCIPLES_REVIEW": "off"}  # they would speak before the guard
    started = time.monotonic()
    done = subprocess.run(
        ["/bin/sh", "-c", command], input=payload, env=environment, text=True, capture_output=True, check=False
    )
    if "home folder" not in done.stdout:
        return Line("hook", f"does not fire: a trial call went unjudged. Wince may have moved; run `{remedy}`", False)
    if not leads_here(place.home):
        return Line("hook", f"fires, but in another installation of Wince. Run `{remedy}` to use this one", False)
    return Line("hook", f"fires: a trial call was stopped in {(time.monotonic() - started) * 1000:.0f} ms")
