"""Lets an agent say what turned out true. Its word is kept apart from the person's."""

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from wince.asking import Asker
from wince.evidence import outcomes
from wince.service.mcp.tool import Tool
from wince.storage import data_home


class _Resolve(BaseModel):
    model_config = ConfigDict(extra="forbid")
    id: str = Field(description="The answer's x_id.", validation_alias=AliasChoices("id", "x_id"))
    outcome: bool | int | str = Field(description="true or false, an option's name, or a level.")


class _Resolved(BaseModel):
    id: str
    outcome: str
    source: str


def _resolve(arguments: _Resolve, _asker: Asker) -> tuple[str, BaseModel]:
    done = outcomes.report(data_home(), arguments.id, arguments.outcome, "agent")
    return done.summary, _Resolved(id=done.id, outcome=done.outcome, source=done.source)


_DOES = "Record what turned out true for an earlier answer. It is kept as the agent's report, and earns no autonomy."
TOOLS = (Tool("wince_resolve", _DOES, _Resolve, _Resolved, _resolve, read_only=False),)
