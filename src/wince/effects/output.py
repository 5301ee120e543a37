"""What a few simple commands would print, so that pipes, redirects and substitutions can be followed."""

import base64
import binascii
import os
import re

from wince.effects.command import UNKNOWN, Command
from wince.effects.words import unescape
from wince.effects.workspace import Workspace, read_text


def printed_by(command: Command, workspace: Workspace) -> str | None:
    operands = command.operands()
    match command.name:
        case "echo":
            words = [word for word in command.arguments if word not in ("-n", "-e")]
            return unescape(" ".join(words)) + "\n"
        case "printf" if command.arguments:
            text = unescape(command.arguments[0])
            if re.search(r"%[^s%]|\\[0-9uU]", text):
                return None
            if text.count("%s") == 1 and command.arguments[1:]:
                return "".join(text.replace("%s", word) for word in command.arguments[1:])
            for word in command.arguments[1:]:
                text = text.replace("%s", word, 1)
            return text
        case "cat" | "tee" if command.name == "tee" or not operands:
            return command.stdin
        case "cat" if len(operands) == 1 and not command.place:
            return read_text(workspace.locate(operands[0], command.cwd))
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
