"""The formats in which projects list their tasks."""

import json
import re
import tomllib
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from wince.effects.workspace import read_text

_MOST_RAKE_FILES = 100
# For each runner: its files, and the keys that lead to the tasks.
_FILES = {
    "task": (("Taskfile.yml", "Taskfile.yaml", "taskfile.yml"), ("tasks",)),
    "mise": (("mise.toml", ".mise.toml"), ("tasks",)),
    "poe": (("pyproject.toml",), ("tool", "poe", "tasks")),
    "deno": (("deno.json",), ("tasks",)),
}


@dataclass
class Recipe:
    needs: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)


def read(runner: str, folder: Path) -> dict[str, Recipe]:
    import yaml

    names, keys = _FILES[runner]
    text = next(filter(None, (read_text(folder / name) for name in names)), "")
    try:
        tasks = yaml.safe_load(text) if runner == "task" else (json if runner == "deno" else tomllib).loads(text)
        for key in keys:
            tasks = tasks[key]
        return {name: _collect(task, Recipe()) for name, task in tasks.items()}
    except (yaml.YAMLError, ValueError, KeyError, TypeError, AttributeError):
        return {}


def rake_task(name: str, folder: Path) -> str | None:
    """The Ruby of a task, which ends at the first `end` that is indented as its opening is."""
    opening = rf"""^([ \t]*)task[ (]+[:'"]?{re.escape(name)}\b(?![:\w]\w).*\bdo\b.*\n"""
    for file in (folder / "Rakefile", *islice(folder.glob("lib/tasks/*.rake"), _MOST_RAKE_FILES)):
        if task := re.search(rf"{opening}((?:.*\n)*?)\1end\b", read_text(file) or "", re.MULTILINE):
            return re.sub(r"(?m)^(\s*)sh\b", r"\1system", task[2])
    return None


def _collect(task: Any, recipe: Recipe, needed: bool = False) -> Recipe:
    if isinstance(task, str):
        (recipe.needs if needed else recipe.lines).append(re.sub(r"\{\{\s*\.?(\w+).*?\}\}", r"${\1}", task))
    elif isinstance(task, list):
        for step in task[:50]:
            _collect(step, recipe, needed)
    elif isinstance(task, dict):
        for key in ("cmds", "cmd", "run", "shell", "command", "deps", "depends", "task"):
            _collect(task.get(key), recipe, key in ("deps", "depends", "task"))
    return recipe


def parse_recipes(text: str) -> tuple[dict[str, Recipe], dict[str, str]]:
    recipes: dict[str, Recipe] = {}
    variables = {"MAKE": "make", "RM": "rm -f", "CURDIR": ".", "CC": "cc", "CXX": "c++"}
    current: list[Recipe] = []
    for line in text.replace("\\\n", " ").splitlines():
        if line[:1] in ("\t", " "):
            for recipe in current:
                recipe.lines.append(line.strip())
        elif assignment := re.match(r"(?:export )?(\w+)\s*(\+|[:?]*)=\s*(.*)", line):
            earlier = variables.get(assignment[1], "") if assignment[2] == "+" else ""
            variables[assignment[1]] = f"{earlier} {assignment[3].split(' #')[0]}".strip().strip('"')
        elif rule := re.match(r"([^#:=\s][^#:]*)::?([^#;]*)(?:;(.*))?", line):
            current = [recipes.setdefault(name, Recipe()) for name in rule[1].split() if not name.startswith(".")]
            for recipe in current:
                recipe.needs += rule[2].split()
                recipe.lines += [rule[3]] if rule[3] else []
    return recipes, variables


def expand(text: str, variables: dict[str, str]) -> str:
    def value(reference: re.Match[str]) -> str:
        name = next(filter(None, reference.groups()))
        return variables.get(name, "${input}" if name in "<^?*" else f"${{{name}}}")

    for _ in range(4):
        text = re.sub(r"(?<!\$)\$(?:\((\w+)\)|\{(\w+)\}|([@<^?*]))|\{\{ ?(\w+) ?\}\}", value, text)[:20_000]
    return text.replace("$(shell ", "$(")
