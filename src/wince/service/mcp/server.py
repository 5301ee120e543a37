"""Lists the tools and runs them. Whatever fails, the agent gets a result and the server goes on."""

from collections.abc import Callable, Mapping
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from wince import __version__
from wince.asking import Asker, error_type
from wince.redact import printable, redact
from wince.service.mcp import decisions, outcomes, routing, scope
from wince.storage import WinceError

_TOOLS = {tool.name: tool for module in (decisions, outcomes, routing, scope) for tool in module.TOOLS}
_RECOVERY = {
    "invalid_request": "Correct that field and call again.",
    "request_too_large": "Send only the part of the state that matters.",
    "model_unavailable": "Decide without this tool, and tell the user to run `wince doctor`.",
}


def _failure(cause: str, kind: str) -> types.CallToolResult:
    return types.CallToolResult(content=_text(f"{redact(cause).rstrip('.')}. {_RECOVERY[kind]}"), is_error=True)


def _text(line: str) -> list[types.ContentBlock]:
    return [types.TextContent(type="text", text=printable(" ".join(line.encode(errors="replace").decode().split())))]


def _call(new_asker: Callable[[], Asker], name: str, given: Mapping[str, Any]) -> types.CallToolResult:
    if (tool := _TOOLS.get(name)) is None:
        return _failure(f"name: {name[:60]!r} is no tool; use one of {', '.join(_TOOLS)}", "invalid_request")
    try:
        line, result = tool.run(tool.arguments.model_validate(given), new_asker())
        return types.CallToolResult(content=_text(line), structured_content=result.model_dump())
    except ValidationError as error:
        faults = {str((fault["loc"] or ["arguments"])[0]): fault["msg"] for fault in reversed(error.errors())}
        return _failure("; ".join(f"{field}: {fault}" for field, fault in faults.items()), "invalid_request")
    except WinceError as error:
        return _failure(str(error), error_type(error))
    except Exception as error:
        return _failure(f"Wince failed ({type(error).__name__}: {error})", "model_unavailable")


def serve(new_asker: Callable[[], Asker]) -> None:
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
        for tool in _TOOLS.values()
    ]

    async def list_tools(_context: Any, _parameters: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(_context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        return await anyio.to_thread.run_sync(_call, new_asker, call.name, call.arguments or {})

    async def run() -> None:
        server = Server("wince", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)
