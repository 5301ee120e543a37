"""Standard input, a message a line, without ever holding a line that is too long."""

import json
import re
from typing import IO

MAX_MESSAGE = 8_000_000
TOO_LARGE = "\0too large"
"""The tool that stands in for a call which was not read."""
_EDGE = 200
_ID = r'"id" ?: ?(-?\d{1,18}|"[\w.:-]*")'
# Clients write the id before the parameters or after them.
_FIRST_ID, _LAST_ID = re.compile(rf"\{{[^{{]*?{_ID}"), re.compile(rf"{_ID}[^{{}}]*\}}\s*$")


class BoundedLines:
    def __init__(self, source: IO[str]) -> None:
        self._source = source

    def readline(self) -> str:
        while len(line := self._source.readline(MAX_MESSAGE + 1)) > MAX_MESSAGE:
            start, end = line[:_EDGE], line[-_EDGE:]
            while line and not line.endswith("\n"):
                line = self._source.readline(MAX_MESSAGE)
                end = (end + line)[-_EDGE:]
            if found := _FIRST_ID.match(start) or _LAST_ID.search(end):
                call = {"method": "tools/call", "params": {"name": TOO_LARGE}}
                return f'{{"jsonrpc": "2.0", "id": {found[1]}, {json.dumps(call)[1:]}\n'
        return line
