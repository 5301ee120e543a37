"""The simple commands that a script comes to, for those who need more of each than its effects."""

from dataclasses import dataclass, replace
from pathlib import Path

from wince.effects import reader, shell
from wince.effects.command import Command
from wince.effects.effect import Effect, Kind
from wince.effects.output import printed_by
from wince.effects.workspace import Workspace
from wince.events import Action


@dataclass(frozen=True)
class Ran:
    command: Command
    effects: list[Effect]
    in_script: bool = False
    """It comes from a script or a task file, and not from the call's own text."""


@dataclass(frozen=True)
class Redirected:
    command: Command
    target: str
    content: str | None
    appends: bool
    in_script: bool = False


class _Script(shell.Script):
    steps: list[Ran | Redirected]

    def _run(self, words: list[str], text: str, assigned: dict[str, str], streams: shell._Streams) -> Command:
        command = super()._run(words, text, assigned, streams)
        for target, appends in streams.outputs:
            self.steps.append(Redirected(command, target, printed_by(command, self._reader.workspace), appends))
        return command


class _Recorder(reader._Reader):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.steps: list[Ran | Redirected] = []

    def script(self, text: str, caller: Command, arguments: tuple[str, ...] = ()) -> list[Effect]:
        if self._depth >= reader.MAX_DEPTH or len(text) > reader.MAX_COMMAND_CHARACTERS:
            raise reader._TooComplexError
        inherited = {name: value for name, value in caller.variables.items() if name == "0" or not name.isdigit()}
        script = _Script(self, caller, inherited | shell.positional(arguments))
        script.steps = self.steps
        self._depth += 1
        try:
            return script.effects(text)
        finally:
            self._depth -= 1

    def command(self, command: Command) -> list[Effect]:
        start, effects = len(self.steps), super().command(command)
        if effects and effects[0].kind is Kind.BUILD:  # a wrapper's inner command has the wrapper's text
            self.steps[start:] = [
                step if step.command.text == command.text else replace(step, in_script=True)
                for step in self.steps[start:]
            ]
        self.steps.append(Ran(command, effects))
        return effects


def steps_of(action: Action, cwd: Path, workspace: Workspace) -> list[Ran | Redirected] | None:
    """Inner commands come before the wrappers and scripts that hold them. None if there is too much to read."""
    recorder = _Recorder(workspace)
    try:
        recorder.action(action, cwd)
    except (reader._TooComplexError, RecursionError):
        return None
    return recorder.steps
