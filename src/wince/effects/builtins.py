"""The shell's own commands that change what it remembers."""

from pathlib import Path

from wince.effects.command import UNKNOWN, Command
from wince.effects.output import printed_by
from wince.effects.scope import BREAK, Scope
from wince.effects.workspace import Workspace

FOLDER = "."
"""The scope's name for the working folder. Unlike PWD, a script cannot assign to it."""


def function_key(name: str) -> str:
    return f"{name}()"


def folders(scope: Scope) -> list[Path | None]:
    """Where the shell may be, the likeliest first. None stands for an unknown folder."""
    return [Path(folder) if folder and UNKNOWN not in folder else None for folder in scope.values(FOLDER)] or [None]


def apply(command: Command, scope: Scope, workspace: Workspace) -> bool:
    """Whether the command is one of them."""
    arguments = command.arguments
    match command.words[0]:
        case "cd" | "pushd":
            target = next(iter(command.operands()), "~")
            known = UNKNOWN not in target and target != "-"
            reached = [workspace.locate(target, start, follow=True) if known else None for start in folders(scope)]
            if command.name == "pushd":
                scope.set("pushed.", BREAK.join([scope.get(FOLDER) or "", scope.get("pushed.") or ""]))
            _enter([str(folder or "") for folder in reached], scope)
        case "popd":
            last, _, rest = (scope.get("pushed.") or "").partition(BREAK)
            scope.set("pushed.", rest)
            _enter([last], scope)
        case "read" | "mapfile" | "readarray":
            scope.update({name: f"{UNKNOWN}${name}" for name in command.operands()})
        case "printf" if arguments[:1] == ("-v",) and len(arguments) > 2:
            printed = printed_by(command.running(("printf", *arguments[2:])), workspace)
            scope.set(arguments[1], f"{UNKNOWN}${arguments[1]}" if printed is None else printed)
        case "set":
            words = command.after_options([word for word in arguments if word[:1] == "-" and word[-1] == "o"])
            if "--" in arguments or (words and not words[0].startswith("+")):
                scope.set("@", BREAK.join(words))
        case "shift":
            count = int(arguments[0]) if arguments and arguments[0].isdecimal() and len(arguments[0]) < 6 else 1
            scope.set("@", *(BREAK.join(value.split(BREAK)[count:]) for value in scope.values("@")))
        case "alias":
            for name, _, text in (word.partition("=") for word in command.operands() if "=" in word):
                scope.set(function_key(name), f'{text.rstrip()} "$@"', *scope.values(function_key(name)))
        case _:
            return False
    return True


def _enter(reached: list[str], scope: Scope) -> None:
    scope.set(FOLDER, *reached)
    scope.set("PWD", *(folder or f"{UNKNOWN}$PWD" for folder in reached))
