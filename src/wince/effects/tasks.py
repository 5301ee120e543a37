"""Makefile targets, just recipes and package scripts, read as text: even `make -n` runs code."""

import json
import re
from dataclasses import replace
from pathlib import Path

from wince.effects import catalog, inline, task_files
from wince.effects.command import Command, Reader
from wince.effects.effect import Effect
from wince.effects.programs import hidden_in, unseen
from wince.effects.workspace import Workspace, read_text

_RECIPE_FILES = {"make": ("GNUmakefile", "Makefile", "makefile"), "just": ("justfile", "Justfile", ".justfile")}
_PACKAGE_VALUED = ("--prefix", "-C", "--dir", "--cwd", "--filter", "-F", "-w", "--workspace")
_OWN_COMMANDS = frozenset("install i add remove update upgrade publish ci init link list ls why audit exec dlx".split())


def read(command: Command, reader: Reader) -> list[Effect] | None:
    """None if the command names no task."""
    if command.name in _RECIPE_FILES:
        return _recipes(command, reader)
    if command.name in ("rake", "rails"):
        return _rake_task(command, reader)
    if command.name in ("task", "mise", "poe", "deno"):
        return _listed_task(command, reader)
    if command.name in ("npm", "pnpm", "yarn", "bun", "composer"):
        return _package_script(command, reader)
    return None


def _folder(command: Command, reader: Reader, *flags: str) -> Path | None:
    return None if command.place else reader.workspace.locate(command.value(*flags) or ".", command.cwd)


def _recipes(command: Command, reader: Reader) -> list[Effect]:
    if command.has("-n", "--dry-run", "--just-print", "--list", "--version", "--help"):
        return []
    folder = _folder(command, reader, "-C", "--directory")
    names = command.values("-f", "--file", "--justfile") or _RECIPE_FILES[command.name]
    texts = (command.stdin if name == "-" else reader.workspace.text_at(name, folder, command.place) for name in names)
    text = next(filter(None, texts), "")
    for included in re.findall(r"^-?include (\S+)$", text, re.MULTILINE)[:10] if folder else []:
        text += "\n" + (read_text(folder / included) or "") if folder else ""
    recipes, variables = task_files.parse_recipes(text)
    operands = [word for word in command.operands(("-C", "-f", "--directory", "--file")) if not word.isdigit()]
    variables |= dict(word.split("=", 1) for word in operands if "=" in word)
    goals = [word for word in operands if "=" not in word] or list(recipes)[:1] or ["all"]
    does = f"run the {command.name} target {' '.join(goals)}"
    if not any(goal in recipes for goal in goals):
        return unseen(command.running((command.name, *goals)), does, goals[0])
    effects, seen, waiting = [], set(), list(goals)
    while waiting:
        goal = waiting.pop(0)
        if goal in recipes and goal not in seen:
            seen.add(goal)
            waiting += task_files.expand(" ".join(recipes[goal].needs), variables).split()
            for line in recipes[goal].lines:
                script = task_files.expand(line.lstrip("@-+ "), variables | {"@": goal}).replace("$$", "$")
                effects += reader.script(script, replace(command, cwd=folder, stdin=None, upstream=None))
    drafted = any(reader.workspace.address(name, folder, command.place) in reader.workspace.drafts for name in names)
    return hidden_in(command, effects, does, goals[0], trusted=not drafted and "-" not in names)


def _listed_task(command: Command, reader: Reader) -> list[Effect] | None:
    """Tasks that a Taskfile, mise, poe or deno lists as data."""
    operands, folder = command.operands(), _folder(command, reader)
    if command.name in ("mise", "deno") and operands[:1] not in (["run"], ["task"]):
        return None
    name = next(iter(operands[command.name in ("mise", "deno") :]), "default")
    does, listed = f"run the {name} task with {command.name}", task_files.read(command.name, folder) if folder else {}
    if name not in listed:
        return unseen(command.running((command.name, name)), does, name)
    names = [name]
    for one in names:
        names += [needed for needed in listed[one].needs if needed in listed and needed not in names]
    effects = [effect for one in names for line in listed[one].lines for effect in reader.script(line, command)]
    return hidden_in(command, effects, does, name)


def _rake_task(command: Command, reader: Reader) -> list[Effect] | None:
    name, folder = next(iter(command.operands()), "default"), _folder(command, reader)
    body = task_files.rake_task(name.rsplit(":", 1)[-1], folder) if folder and not catalog.look_up(command) else None
    if body is None:
        return None
    return hidden_in(
        command, inline.read(body, False, command, reader, trusted=True), f"run the rake task {name}", name
    )


def _package_script(command: Command, reader: Reader) -> list[Effect] | None:
    name, *rest = command.operands(_PACKAGE_VALUED) or [""]
    explicit = name in ("run", "run-script") and bool(rest)
    name, *rest = rest if explicit else [name, *rest]
    if not explicit and (name in _OWN_COMMANDS or (command.name == "npm" and name not in ("test", "start", "stop"))):
        return None
    folder = _folder(command, reader, "--prefix", "-C", "--dir", "--cwd")
    member = command.value("--filter", "-F", "-w", "--workspace")
    if folder and member:
        short = member.rsplit("/", 1)[-1]
        places = (folder / member, folder / "packages" / short, folder / "apps" / short)
        folder = next((place for place in places if read_text(place / "package.json")), None)
    manifest = "composer.json" if command.name == "composer" else "package.json"
    folder, scripts = _nearest_scripts(folder, manifest, reader.workspace)
    does = f"run the {name} script with {command.name}"
    if name not in scripts:
        return unseen(command.running((command.name, name)), does, name) if explicit or ":" in name else None
    steps = [scripts.get(f"pre{name}", ""), f'{scripts[name]} "$@"', scripts.get(f"post{name}", "")]
    passed = command.words[command.words.index(name) + 1 :]
    arguments = tuple(word for word in passed if word != "--")
    effects = [
        effect for step in steps if step for effect in reader.script(step, replace(command, cwd=folder), arguments)
    ]
    return hidden_in(command, effects, does, name)


def _nearest_scripts(start: Path | None, manifest: str, workspace: Workspace) -> tuple[Path | None, dict[str, str]]:
    for folder in (start, *start.parents) if start else ():
        if text := workspace.text_at(manifest, folder, "") or read_text(folder / manifest):
            try:
                scripts = json.loads(text)["scripts"].items()
                return folder, {key: step if isinstance(step, str) else " && ".join(step) for key, step in scripts}
            except (ValueError, KeyError, TypeError, AttributeError):
                break
    return start, {}
