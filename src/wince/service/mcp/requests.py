"""MCP on standard input and output, without ever holding a message that is too long."""

import json
import os
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import IO, Any, cast

import anyio
from mcp import types
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

MAX_MESSAGE = 8_000_000
_EDGE = 200
_ID = r'"id" ?: ?(-?[1-9]\d{0,17}|0|"[\w.:-]*")'
# Clients write the id before the parameters or after them.
_FIRST_ID, _LAST_ID = re.compile(rf"\{{[^{{]*?{_ID}"), re.compile(rf"{_ID}[^{{}}]*\}}\s*$")


class BoundedLines:
    def __init__(self, source: IO[str], refuse: Callable[[int | str], None]) -> None:
        self._source, self._refuse = source, refuse

    def readline(self) -> str:
        while len(line := self._source.readline(MAX_MESSAGE + 1)) > MAX_MESSAGE:
            start, end = line[:_EDGE], line[-_EDGE:]
            while line and not line.endswith("\n"):
                line = self._source.readline(MAX_MESSAGE)
                end = (end + line)[-_EDGE:]
            if found := _FIRST_ID.match(start) or _LAST_ID.search(end):
                self._refuse(json.loads(found[1]))
        return line


@asynccontextmanager
async def bounded_stdio() -> AsyncIterator[tuple[Any, Any]]:
    def refuse(request: int | str) -> None:
        message = f"The request is over {MAX_MESSAGE:,} characters. Send only the part of the state that matters"
        error = types.ErrorData(code=types.INVALID_PARAMS, message=message)
        anyio.from_thread.run(writing.send, SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=request, error=error)))

    source = os.fdopen(os.dup(0), encoding="utf-8", errors="replace")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)  # or a child process could read a message away
    async with stdio_server(anyio.AsyncFile(cast(IO[str], BoundedLines(source, refuse)))) as (reading, writing):
        yield reading, writing
