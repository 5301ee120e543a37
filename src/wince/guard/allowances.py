"""Calls that the user always allows, through `wince rules allow`."""

import re
from fnmatch import fnmatchcase

from wince.events import CallProposed, Edit, Read, Shell, Write
from wince.ledger.store import Ledger, Mark
from wince.redact.fragments import redact_piece

_MAX_SUMMARY = 2_000
_JOINT = re.compile(r"[;&|`\n>]|[$<]\(")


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
    summary = " ".join(redact_piece(summary_of(call)).split())
    single = not (joints := _JOINT.findall(summary_of(call)))
    # What is masked or cut off could be another command.
    whole = len(summary_of(call)) < _MAX_SUMMARY - 1 and joints == _JOINT.findall(redact_piece(summary_of(call)))
    return whole and any(summary == pattern or (single and fnmatchcase(summary, pattern)) for pattern in patterns)
