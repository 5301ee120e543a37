"""What a call is in every host."""

from dataclasses import dataclass

from wince.events import Action, CallProposed, Origin, Remote
from wince.hosts.fields import Row


@dataclass(frozen=True)
class OtherCall:
    """To a tool that Wince does not judge, such as the host's list of tasks."""

    origin: Origin
    call_id: str
    tool: str


def proposal(origin: Origin, call_id: str, tool: str, action: Action | None, given: Row) -> CallProposed | OtherCall:
    forced = any(isinstance(value, str) and "wince:force" in value for value in given.values())
    return CallProposed(origin, call_id, tool, action, forced) if action else OtherCall(origin, call_id, tool)


def mcp_action(tool: str, given: Row) -> Remote | None:
    """None unless the name has the form `mcp__SERVER__TOOL`."""
    server, _, name = tool.removeprefix("mcp__").partition("__")
    return Remote(server, name, given) if tool.startswith("mcp__") else None
