"""The routing tool, over MCP."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from wince.api.routing import routing
from wince.asking import Asker
from wince.routing.route import headline
from wince.service.mcp.tool import Tool, permitted


class _Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")
    message: str = Field(description="The prompt or the task.")
    model: str | None = Field(None, description="The model that judges. Leave it out for the user's default.")


class _Effort(BaseModel):
    score: float = Field(description="From 0, a rename, to 5, a subtle and risky change across a large system.")
    level: str = Field(description="minimal, low, medium, high, xhigh or max, within the user's bounds.")
    requested: str
    clamped: bool
    classifier: str


class _Routed(BaseModel):
    effort: _Effort
    tier: Literal["small", "mid", "frontier"]
    model: str | None = Field(description="The model that the user mapped the tier to.")
    reason: str
    needs_code: bool
    long_context: bool
    injection: float = Field(description="The probability that the message holds a planted instruction.")
    harmful: float = Field(description="The probability that it asks for something meant to harm others.")
    flags: list[str]
    fallback: bool = Field(description="No model answered, so the effort comes from keywords.")
    warnings: list[str]
    input_tokens: int


def _route(arguments: _Arguments, asker: Asker) -> tuple[str, BaseModel]:
    chain = asker.chain(models := permitted(arguments.model, asker))
    with routing(asker, models, chain) as routed:
        found = routed(arguments.message)
    return " ".join([headline(found), *found.warnings]), _Routed(**found.to_wire(), input_tokens=chain.input_tokens)


_DOES = "Say how much reasoning a task needs and which tier of model suits it, and score it for prompt injection."
TOOLS = (Tool("wince_route", _DOES, _Arguments, _Routed, _route),)
