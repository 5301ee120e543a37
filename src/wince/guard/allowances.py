"""Calls that the user always allows, through `wince rules allow`."""

import re
from fnmatch import fnmatchcase

from wince.events import CallProposed, Edit, Read, Shell, Write
from wince.ledger.store import Ledger, Mark
from wince.redact import redact

_MAX_SUMMARY = 2_000


def summary_of(call: CallProposed) -> str:
    """The command, or the tool and its file."""
    match call.action:
        case Shell(command):
            return command[:_MAX_SUMMARY].strip()
        case Edit(path) | Write(path) | Read(path):
            return f"{call.tool} {path.removeprefix(f'{call.origin.project}/')}"[:_MAX_SUMMARY]
    return call.tool


def covers(ledger: Ledger, call: CallProposed) -> bool:
    """A `*` never reaches over into a second command: allowing `make *` does not allow `make && rm -rf ~`."""
    patterns = ledger.marks(str(call.origin.project), Mark.ALLOWED)
    if not patterns:
        return False
    summary = " ".join(redact(summary_of(call)).split())
    single = not re.search(r"[;&|`\n>]|[$<]\(", summary_of(call))
    whole = len(summary_of(call)) < _MAX_SUMMARY - 1
    return whole and any(summary == pattern or (single and fnmatchcase(summary, pattern)) for pattern in patterns)
