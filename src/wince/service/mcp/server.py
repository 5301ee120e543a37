"""Offers the tools over MCP."""

from collections.abc import Callable, Mapping
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.runner import serve_loop

from wince import __version__
from wince.asking import Asker
from wince.service.dialog import ATTEND
from wince.service.mcp.calling import TOOLS, Failure, call
from wince.service.mcp.elicitation import Elicitor
from wince.service.mcp.requests import bounded_stdio
from wince.storage import data_home


def _call(new_asker: Callable[[], Asker], name: str, given: Mapping[str, Any]) -> types.CallToolResult:
    line, result = call(new_asker, name, given)
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=line)]
    if isinstance(result, Failure):
        return types.CallToolResult(content=content, is_error=True)
    return types.CallToolResult(content=content, structured_content=result.model_dump())


def serve(new_asker: Callable[[], Asker], with_dialog: bool = False) -> None:
    """Settings are read again for each call, so that mending them needs no restart."""
    listed = [
        types.Tool(
            name=tool.name,
            description=tool.description,
            input_schema=tool.arguments.model_json_schema(),
            output_schema=tool.result.model_json_schema(),
            annotations=types.ToolAnnotations(
                read_only_hint=tool.read_only, destructive_hint=False, idempotent_hint=tool.read_only
            ),
        )
        for tool in TOOLS.values()
    ]

    async def list_tools(_context: Any, _parameters: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(_context: Any, asked: types.CallToolRequestParams) -> types.CallToolResult:
        return await anyio.to_thread.run_sync(_call, new_asker, asked.name, asked.arguments or {})

    async def run_with_dialog() -> None:
        async def call_or_attend(context: Any, asked: types.CallToolRequestParams) -> types.CallToolResult:
            if asked.name != ATTEND:
                return await call_tool(context, asked)
            await elicitor.attend(str((asked.arguments or {}).get("session")), context.session)
            return types.CallToolResult(content=[])

        server = Server("wince", version=__version__, on_list_tools=list_tools, on_call_tool=call_or_attend)
        async with bounded_stdio() as (reading, writing), anyio.create_task_group() as tasks:
            elicitor = Elicitor(data_home(), tasks)
            # Only in the protocol with a handshake may a server ask outside a call of its own.
            await serve_loop(server, reading, writing, lifespan_state={})
            tasks.cancel_scope.cancel()

    async def run() -> None:
        server = Server("wince", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)
        async with bounded_stdio() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run_with_dialog if with_dialog else run)
