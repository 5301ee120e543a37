"""pi's tools as actions, and the user's own words in its messages."""

import json
import re

from wince.events import Action, Edit, Read, Remote, Replacement, Search, Shell, Write
from wince.hosts import app_tools
from wince.hosts.calls import mcp_action
from wince.hosts.fields import Row, objects_in, text_in

_ATTACHED = re.compile(r'<(skill|file) name="[^\n]*>\n.*?(?:\n</\1>|\Z)', re.DOTALL)


def action_of(tool: str, given: Row) -> Action | None:
    path = text_in(given, "path").removeprefix("@")
    match tool:
        case "bash" | "powershell":
            return Shell(text_in(given, "command"))
        case "edit":
            parts = objects_in(given, "edits") or [given]
            return Edit(path, tuple(Replacement(text_in(one, "oldText"), text_in(one, "newText")) for one in parts))
        case "write":
            return Write(path, text_in(given, "content"))
        case "read":
            return Read(path, " ".join(f"{key} {given[key]}" for key in ("offset", "limit") if given.get(key)))
        case "grep" | "find" | "ls":
            return Search(json.dumps(given, sort_keys=True))
    if tool.startswith("wince_"):
        return Remote("wince", tool, given)
    # A script counts as the calls that it makes. Any other tool is an extension's.
    return (
        None if tool in ("", "codemode", "tool_search") else mcp_action(tool, given) or app_tools.action_of(tool, given)
    )


def own_words(message: str) -> str:
    """pi puts skills and attached files into the user's message."""
    return _ATTACHED.sub("", message).strip()
