"""The scope lock's tool. The server does not know the session, so the hook authorises and this only acknowledges."""

from typing import Any

from pydantic import BaseModel, Field, model_validator

from wince.asking import Asker
from wince.gates.declaration import TOOL, arguments_of
from wince.service.mcp.tool import Tool


class _Arguments(BaseModel):
    scope: str = Field(description="One sentence on what you will change.")
    paths: list[str] | str = Field(
        [],
        description="The files, folders or globs that you will write, relative to the project. "
        "Without them: those that the sentence names, or else the whole project.",
    )

    @model_validator(mode="before")
    @classmethod
    def _as_the_hook_reads_them(cls, given: Any) -> dict[str, Any]:
        sentence, paths = arguments_of(given)
        return {"scope": sentence, "paths": paths} if sentence or paths else {}


class _Declared(BaseModel):
    scope: str
    paths: list[str]
    scope_lock: bool = Field(description="Whether the gate is on in the settings that this server reads.")
    message: str


def _declare(arguments: _Arguments, asker: Asker) -> tuple[str, BaseModel]:
    is_on = asker.settings.scope_lock and asker.settings.mode != "off"
    line = (
        "Scope declared. Wince's hook authorises it, and will refuse any write that is not covered. Carry on."
        if is_on
        else "Scope noted. The scope lock is off in the settings that this server reads, so it holds nothing back."
    )
    return line, _Declared(scope=arguments.scope, paths=list(arguments.paths), scope_lock=is_on, message=line)


_DOES = "Declare what you will change, and where. With Wince's scope lock on, writes are blocked until you have."
TOOLS = (Tool(TOOL, _DOES, _Arguments, _Declared, _declare, read_only=False),)
