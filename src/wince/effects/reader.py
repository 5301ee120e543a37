"""From a call to its effects: sends each command to the module that understands it."""

import os
import re
from dataclasses import replace
from pathlib import Path

from wince.effects import (
    awk,
    catalog,
    databases,
    edits,
    embedded,
    files,
    git,
    mcp,
    names,
    network,
    own_files,
    patches,
    powershell,
    programs,
    tasks,
    tools,
    wrappers,
    writes,
)
from wince.effects.budget import MAX_CHARACTERS, MAX_EDIT_CHARACTERS, Budget, TooMuchError, check
from wince.effects.builtins import FOLDER
from wince.effects.command import UNKNOWN, Command, Handler, Ran, Redirected
from wince.effects.effect import Effect, Kind, Risk, names_production, one_line, unreadable
from wince.effects.scope import BREAK, Scope
from wince.effects.shell import Script
from wince.effects.workspace import Workspace
from wince.events import Action, Delegate, Edit, Fetch, Opaque, Oversized, Patch, Read, Remote, Search, Shell, Write
from wince.redact import fragments

_LONGEST_PHRASE = 600
_OPEN_SHELL = re.compile(
    r"(?:\A|;|&&)\s*(?:(?:exec|env|sudo) )*(?:/[\w/]*/)?(?:(?:ba|z|da|k|fi)?sh|\"?\$SHELL\"?)"
    r"(?: +(?:-[ils]+|--(?:login|norc|noprofile)))*\s*\Z"
)
_HANDLERS: dict[str, Handler] = {
    "git": git.read,
    "wince": own_files.wince_command,
    **files.HANDLERS,
    **writes.HANDLERS,
    **patches.HANDLERS,
    **wrappers.HANDLERS,
    **awk.HANDLERS,
    **programs.HANDLERS,
    **databases.HANDLERS,
    **network.HANDLERS,
    **powershell.HANDLERS,
}


def effects_of(action: Action, cwd: Path, workspace: Workspace) -> list[Effect]:
    try:
        effects = _Reader(workspace).read(action, cwd)
    except TooMuchError as error:
        return [unreadable(f"a call too large or too deeply nested to read: it {error}", "")]
    return list(dict.fromkeys(_shortened(_raised_for_production(effect)) for effect in effects))


def steps_of(action: Action, cwd: Path, workspace: Workspace) -> list[Ran | Redirected] | None:
    """The simple commands that a call comes to, inner ones first. None if there is too much to read."""
    reader = _Reader(workspace)
    try:
        reader.read(action, cwd)
    except TooMuchError:
        return None
    return reader.steps


def _edited_characters(action: Action) -> int:
    match action:
        case Edit(_, replacements):
            return sum(len(one.old) + len(one.new) for one in replacements)
        case Write(_, text) | Patch(text):
            return len(text)
        case Remote(_, _, arguments):
            return sum(len(value) for value in arguments.values() if isinstance(value, str))
    return 0


def _shortened(effect: Effect) -> Effect:
    """One enormous word must not reach the comparisons with the user's words, or the ledger."""
    targets = tuple(target[:_LONGEST_PHRASE] for target in effect.targets)
    does, loss = (
        one_line(text, _LONGEST_PHRASE) if len(text) > _LONGEST_PHRASE else text for text in (effect.does, effect.loss)
    )
    return replace(effect, does=does, loss=loss, targets=targets)


def _raised_for_production(effect: Effect) -> Effect:
    live = effect.kind not in (Kind.GIT, Kind.EDIT, Kind.FILES, Kind.MESSAGE, Kind.PACKAGE, Kind.OTHER)
    changes = effect.risk is Risk.SHARED or (effect.risk is Risk.ROUTINE and effect.kind is Kind.DATABASE)
    plain = re.sub(r"(--title|--body|--message|-m) .*", "", effect.source)
    return replace(effect, risk=Risk.SEVERE) if live and changes and names_production(plain) else effect


def _placed(effect: Effect, folder: str) -> Effect:
    """Effects on files name their place already."""
    place = f" in {folder}, outside the project"
    unplaced = effect.kind in (Kind.GIT, Kind.BUILD, Kind.PACKAGE, Kind.OTHER) and "outside the" not in effect.does
    return replace(effect, does=effect.does + place) if unplaced else effect


class _Reader:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.steps: list[Ran | Redirected] = []
        self.budget, self._scope = Budget(), Scope()

    def read(self, action: Action, cwd: Path) -> list[Effect]:
        self.workspace.budget = self.budget
        try:
            return self._action(action, cwd)
        except RecursionError:
            raise TooMuchError("has too many levels of nesting") from None
        finally:
            self.workspace.budget = None

    def _action(self, action: Action, cwd: Path) -> list[Effect]:
        workspace = self.workspace
        check(_edited_characters(action), MAX_EDIT_CHARACTERS, "characters")
        match action:
            case Shell(text, takes_typing=True) if _OPEN_SHELL.search(text[-200:]):
                opened = unreadable("a shell that takes commands which Wince would not see", text)
                return [opened, *self._action(Shell(text), cwd)]
            case Shell(text):
                variables = {"HOME": str(workspace.home), "PWD": str(cwd), "TMPDIR": "/tmp", "BASH": "bash"}
                variables["CLAUDE_PROJECT_DIR"] = str(workspace.project)
                return self.script(text, Command((), cwd, text, variables=variables))
            case Edit(name, replacements) if path := workspace.locate(name, cwd, follow=True):
                return edits.replaced(path, replacements, workspace)
            case Write(name, content) if path := workspace.locate(name, cwd, follow=True):
                return edits.written(path, content, workspace)
            case Patch(text):
                return patches.read(text, cwd, self)
            case Read(name) if path := workspace.locate(name, cwd):
                does = "read secrets" if names.is_secret(name) else "read files"
                return [Effect(Kind.FILES, Risk.READ, does, workspace.show(path), (workspace.show(path),))]
            case Search(query):
                return [Effect(Kind.FILES, Risk.READ, "read files", query[:200])]
            case Fetch(address):
                return [Effect(Kind.NETWORK, Risk.READ, "fetch from the internet", address[:200])]
            case Delegate():
                return [Effect(Kind.OTHER, Risk.READ, "start a subagent")]
            case Remote():
                return mcp.read(action, self)
            case Opaque(tool, arguments):
                return [unreadable(f"the tool {tool}, whose command is not among its arguments", arguments)]
            case Oversized():
                raise TooMuchError("is larger than a hook may be sent")
        return []

    def script(self, text: str, caller: Command, arguments: tuple[str, ...] = ()) -> list[Effect]:
        outer = self._scope
        self._scope = outer if caller.place == outer.place else Scope(caller.place)
        with self._scope.apart():
            self._scope.set("@", BREAK.join(arguments))
            self._scope.set(FOLDER)
            effects = self.evaluate(text, caller)
        self._scope = outer
        return effects

    def evaluate(self, text: str, caller: Command) -> list[Effect]:
        check(len(text), MAX_CHARACTERS, "characters in one script")
        fragments.note(text)  # it may come from a file
        with self.budget.scripts.deeper(), self._scope.holding(caller.variables):
            return Script(self, caller, self._scope).effects(text)

    def knows(self, program: str) -> bool:
        return program in _HANDLERS or bool(catalog.entries(program))

    def command(self, command: Command) -> list[Effect]:
        self.budget.commands.add()
        self.budget.spend(sum(map(len, command.words)))
        start = len(self.steps)
        effects = self._dispatch(command) + embedded.in_options(command, self) if command.words else []
        if command.cwd and self._is_elsewhere(command.cwd):
            effects = [_placed(effect, os.path.relpath(command.cwd, self.workspace.project)) for effect in effects]
        # Later steps of the same call may remove what this one makes.
        self.workspace.remember(name for effect in effects for name in effect.makes)
        if effects and effects[0].kind is Kind.BUILD:  # a wrapper's inner command has the wrapper's text
            self.steps[start:] = [
                step if step.command.text == command.text else replace(step, in_script=True)
                for step in self.steps[start:]
            ]
        self.steps.append(Ran(command, effects))
        return effects

    def _is_elsewhere(self, folder: Path) -> bool:
        """In a neighbouring checkout."""
        project = self.workspace.project
        return project.parent in folder.parents and not folder.is_relative_to(project)

    def _dispatch(self, command: Command) -> list[Effect]:
        program = command.words[0]
        is_pattern = re.search(r"[*?]|\[\w[\w-]*+\]", command.name) and re.match(r"[\w/.*?\[\]-]+$", program)
        if is_pattern or (UNKNOWN in program and not re.search(r"[\w)}]/[\w.-]+$", program)):
            return [unreadable("a command that is only known at run time", command.text)]
        name = re.sub(r"^(python|pip)[\d.]+$", r"\1", command.name)
        if name != command.name:
            command = command.running((name, *command.arguments))
        if inner := wrappers.unwrapped(command):
            assigned = {key: value for key, value in inner.variables.items() if command.variables.get(key) != value}
            return self.command(inner) + embedded.in_variables(assigned, command, self)
        if "/" in program and (program.endswith(".sh") or name not in _HANDLERS) and not self._is_known_tool(command):
            return programs.run_file(command.words, command, self)
        if name in ("sed", "gsed") and (edited := writes.in_place(command, self)):
            return edited
        if name == "yq" and command.has("-i", "--inplace") and len(operands := command.operands()) > 1:
            return writes.redirected(operands[-1], operands[-2], True, command, self.workspace)
        if name in _HANDLERS:
            return _HANDLERS[name](command, self)
        if tools.is_inert(command):
            return tools.reading(command, self.workspace.project)
        if name.endswith((".py", ".js", ".ts")) and not catalog.entries(name):
            return programs.run_file(command.words, command, self)
        for nested in (wrappers.in_container, wrappers.on_machine, tasks.read):
            if (effects := nested(command, self)) is not None:
                return effects
        if name in ("pnpm", "yarn", "bun") and not catalog.look_up(command) and (words := command.after_options()):
            return self.command(command.running(words))
        return wrappers.shell_in_arguments(command, self) + tools.read(command, self)

    def _is_known_tool(self, command: Command) -> bool:
        """`./gradlew` and `/usr/bin/make` are; a project's own `./task.sh` is not, whatever it is called."""
        own_script = command.words[0].endswith(".sh") and not command.name.startswith("kafka")
        known = catalog.entries(command.name) or tools.is_inert(command) or command.name == "make"
        return bool(known) and not own_script
