"""An app's own tools as actions, by the kind that it declares."""

from wince.events import Action, Read, Remote, Shell, Write
from wince.hosts.transcript import Row, text_in


def action_of(tool: str, given: Row, kind: str) -> Action:
    match kind:
        case "exec":
            return Shell(text_in(given, "command"))
        case "read":
            return Read(text_in(given, "path"))
        case "write":
            return Write(text_in(given, "path"), text_in(given, "content"))
    return Remote("app", tool, given)
