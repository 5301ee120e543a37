"""The scope lock's tool. The server does not know the session, so the hook authorises and this only acknowledges."""

from pydantic import BaseModel, Field

from wince.asking import Asker
from wince.gates.declaration import TOOL
from wince.gates.gates import is_scope_locked
from wince.gates.scope_tool import DECLARED, DOES, Arguments
from wince.service.mcp.tool import Tool


class _Declared(BaseModel):
    scope: str
    paths: list[str]
    scope_lock: bool = Field(description="Whether the gate is on in the settings that this server reads.")
    message: str


def _declare(arguments: Arguments, asker: Asker) -> tuple[str, BaseModel]:
    is_on = is_scope_locked(asker.settings)
    line = (
        DECLARED
        if is_on
        else "Scope noted. The scope lock is off in the settings that this server reads, so it holds nothing back."
    )
    return line, _Declared(scope=arguments.scope, paths=list(arguments.paths), scope_lock=is_on, message=line)


TOOLS = (Tool(TOOL, DOES, Arguments, _Declared, _declare, read_only=False),)
