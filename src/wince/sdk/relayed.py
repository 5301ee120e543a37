"""Sends a request through the relay, as hooks do, and so gets the daemon, the deadline and the fallback rules."""

import json
import logging
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from wince.service import relay
from wince.storage import data_home

_PATIENCE = 15
"""Seconds. The relay ends itself within 8."""


def send(request: Mapping[str, Any], environment: Mapping[str, str]) -> dict[str, Any]:
    """Never raises. With no answer, a call that could change something asks."""
    payload = json.dumps(request).encode()
    command = [sys.executable, "-S", "-I", relay.__file__, str(data_home(environment))]
    try:
        printed = subprocess.run(command, input=payload, env=environment, capture_output=True, timeout=_PATIENCE).stdout
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        logging.getLogger("wince").warning("Wince is LIMITED: its relay did not run (%s). Run `wince doctor`.", error)
        printed = b""
    for answer in (printed, relay.last_resort(payload)):
        with suppress(ValueError):
            return dict(json.loads(answer))
    return {}
