"""What a few simple commands would print, so that pipes, redirects and substitutions can be followed."""

import base64
import binascii
import math
import os
import re
from itertools import takewhile

from wince.effects.budget import MAX_EXPANDED, check
from wince.effects.command import UNKNOWN, Command
from wince.effects.words import unescape
from wince.effects.workspace import Workspace


def printed_by(command: Command, workspace: Workspace) -> str | None:
    operands = command.operands()
    match command.name:
        case "echo":
            options = list(takewhile(re.compile(r"-[neE]+").fullmatch, command.arguments))
            text = " ".join(command.arguments[len(options) :]) + ("" if "n" in "".join(options) else "\n")
            return unescape(text) if "e" in "".join(options) else text
        case "printf" if command.arguments:
            return _formatted(*command.arguments[command.arguments[0] == "--" :] or ("",))
        case "cat" | "tee" if command.name == "tee" or not operands:
            return command.stdin
        case "cat" if len(operands) == 1:
            return workspace.text_at(operands[0], command.cwd, command.place)
        case "base64" if command.has("-d", "-D", "--decode") and command.stdin and UNKNOWN not in command.stdin:
            try:
                return base64.b64decode(command.stdin).decode("utf-8", "replace")
            except (binascii.Error, ValueError):
                return None
        case "" | ":" | "true" if command.words or command.text.lstrip().startswith(">"):
            return ""
        case "mktemp":
            return "/tmp/tmp.XXXXXX"
        case "pwd" if command.cwd:
            return str(command.cwd)
        case "dirname" if operands and UNKNOWN not in operands[0]:
            return os.path.dirname(operands[0]) or "."
        case "which" | "realpath" | "readlink" if operands:
            return operands[0]
        case "git" if command.arguments == ("rev-parse", "--show-toplevel"):
            repository = workspace.repository(command.cwd)
            return str(repository.root) if repository else None
        case "git" if command.arguments in (("branch", "--show-current"), ("rev-parse", "--abbrev-ref", "HEAD")):
            repository = workspace.repository(command.cwd)
            return repository.branch if repository else None
    return None


def _formatted(form: str, *words: str) -> str | None:
    """The format is used again for as long as words are left."""
    if re.search(r"%[^s]", form.replace("%%", "")):
        return None
    pieces = re.split(r"(%[s%])", unescape(form))
    rounds = max(1, math.ceil(len(words) / pieces.count("%s"))) if "%s" in pieces else 1
    check(rounds * len(form), MAX_EXPANDED, "characters once it is expanded")
    waiting = iter(words)
    return "".join(next(waiting, "") if piece == "%s" else piece.replace("%%", "%") for piece in pieces * rounds)
