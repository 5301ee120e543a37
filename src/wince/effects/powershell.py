"""PowerShell one-liners, as far as they read like the shell's."""

import re

from wince.effects.command import Command, Handler, Reader, shown
from wince.effects.effect import Effect, Kind, Risk, unreadable
from wince.effects.programs import unseen

_AS_SHELL = {
    r"\b(Remove-Item|ri|del|erase|rd)\b(?!-)": "rm",
    r"\bClear-Content\b": "truncate -s 0",
    r"\bStop-Process\b": "pkill",
    r"\b(Restart|Stop)-Computer\b": "reboot",
    r"\b(Get|Select|Where|Sort|Measure|Write|Format-Table|Test)(-\w+)\b": "ls",
    r"-Recurse\b": "-r",
    r"-(Force|(Literal)?Path|Confirm\S*|Name|ErrorAction \w+)(?= |$)": "",
    r"\$env:(USERPROFILE|HOME)": "$HOME",
    r"\\": "/",
}


def _powershell(command: Command, reader: Reader) -> list[Effect]:
    flags = [word.lower() for word in command.words]
    if {"-encodedcommand", "-enc", "-e", "-ec"}.intersection(flags):
        return [unreadable("an encoded PowerShell command", command.text)]
    start = next((place for place, flag in enumerate(flags) if flag in ("-c", "-command")), None)
    if start is None:
        script = next((word for word in command.arguments if word.lower().endswith(".ps1")), command.name)
        return unseen(command, f"run the script {script}", script)
    text = shown(" ".join(command.words[start + 1 :]))
    if re.search(r"(?i)-WhatIf\b", text):
        return [command.effect(Kind.OTHER, Risk.READ, "do a dry run that changes nothing")]
    for pattern, shell in _AS_SHELL.items():
        text = re.sub(pattern, shell, text, flags=re.IGNORECASE)
    # What came down a pipeline is only known at run time.
    return reader.script(re.sub(r"\| *rm\b", "| xargs rm", text), command)


HANDLERS: dict[str, Handler] = dict.fromkeys(("pwsh", "powershell", "powershell.exe", "pwsh.exe"), _powershell)
