"""Settings: the environment, then the project's `.wince.toml`, then the user's file, then the level's preset."""

import difflib
import json
import os
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from wince.events import Kind
from wince.storage import data_home, decode

PROJECT_FILE = ".wince.toml"
LEVELS = {"off": "off", "watch": "watch", "ask": "ask", "auto": "deny", "ultra": "deny"}
"""Each level's mode, from the weakest level to the strongest."""
MODES = ("off", "watch", "nudge", "ask", "deny")
MAX_TIMEOUT = 3600
_MAX_BYTES = 200_000
_ON_THIS_MACHINE = re.compile(r"local|none|(laya|(laya:)?(english|multilingual|typed-decisions))(:int8|:fp32)?")


@dataclass(frozen=True)
class Config:
    level: str = "ask"
    mode: str = "ask"
    deadline: float = 1.5
    model_kinds: tuple[str, ...] = tuple(Kind)
    skip_tools: tuple[str, ...] = ()
    idle_minutes: float = 30.0
    model: tuple[str, ...] = ("local",)
    timeout: float = 60.0
    guard_model: tuple[str, ...] = ("local",)
    guard_when: str = "always"
    environment: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    sources: Mapping[str, str] = field(default_factory=dict, compare=False)
    warnings: tuple[str, ...] = field(default=(), compare=False)


def _one_of(options: tuple[str, ...]) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        if not isinstance(value, str) or value.strip().lower() not in options:
            raise ValueError(f"use one of {', '.join(options)}")
        return value.strip().lower()

    return parse


def _number(low: float, high: float, unit: str) -> Callable[[Any], float]:
    def parse(value: Any) -> float:
        try:
            if not isinstance(value, bool) and low <= float(value) <= high:
                return float(value)
        except (TypeError, ValueError):
            pass
        raise ValueError(f"use a number of {unit} from {low:g} to {high:g}")

    return parse


def _names(value: Any) -> tuple[str, ...]:
    items = value.split(",") if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise ValueError("use a list of names")
    return tuple(item.strip() for item in items if item.strip())


def _models(value: Any) -> tuple[str, ...]:
    if not (names := _names(value)):
        raise ValueError("name a model, or a list of them")
    return names


KEYS: dict[str, Callable[[Any], Any]] = {
    "level": _one_of(tuple(LEVELS)),
    "mode": _one_of(MODES),
    "deadline": _number(0.5, 8, "seconds"),
    "model_kinds": lambda value: tuple(map(_one_of(tuple(Kind)), _names(value))),
    "skip_tools": _names,
    "idle_minutes": _number(0.01, 1440, "minutes"),
    "model": _models,
    "timeout": _number(0.1, MAX_TIMEOUT, "seconds"),
    "guard_model": _models,
    "guard_when": _one_of(("always", "unsure")),
}


def project_folder() -> Path:
    """The nearest folder with settings of its own, else the repository's root, else this one."""
    here, home = Path.cwd().resolve(), Path.home().resolve()
    for folder in (here, *here.parents):
        if folder == home:
            break
        if any(os.path.exists(folder / name) for name in (".git", ".claude", PROJECT_FILE)):
            return folder
    return here


def user_file(environment: Mapping[str, str]) -> Path:
    return data_home(environment) / "config.toml"


def acceptance_file(environment: Mapping[str, str]) -> Path:
    return data_home(environment) / "accepted.json"


def load(project: Path, environment: Mapping[str, str]) -> Config:
    warnings: list[str] = []
    user_path, project_path = user_file(environment), project / PROJECT_FILE
    user = read_file(user_path, warnings)
    ours = read_file(project_path, warnings)
    if ours:
        baseline, agreed = _resolve([("", user)], []), accepted(environment).get(str(project), {})
        wanted = ours.get("level", baseline.level)
        for key, value in list(ours.items()):
            if key.startswith("guard_") or (key == "model" and not all(map(_ON_THIS_MACHINE.fullmatch, value))):
                del ours[key]
                warnings.append(f"{project_path}: `{key}` is ignored, since only you can choose that; use {user_path}")
            elif _weakens(key, value, baseline) and agreed.get(key) != json.loads(json.dumps(value)):
                del ours[key]
                remedy = f"run `wince level {wanted}` there to accept it"
                warnings.append(f"{project_path}: `{key}` would weaken your own settings and is ignored; {remedy}")
    layers = [(str(user_path), user), (str(project_path), ours)]
    for key in KEYS:
        if value := environment.get(name := f"WINCE_{key.upper()}"):
            layers.append((name, _parse({key: value}, name, warnings)))
    return replace(_resolve(layers, warnings), environment=environment)


def accepted(environment: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """For each project, the settings of its file that the user has agreed to."""
    try:
        projects = json.loads(acceptance_file(environment).read_bytes())
    except (OSError, ValueError):
        return {}
    return {name: one for name, one in projects.items() if isinstance(one, dict)} if isinstance(projects, dict) else {}


def read_file(path: Path, warnings: list[str]) -> dict[str, Any]:
    try:
        if not path.is_file():
            return {}
        with path.open("rb") as file:
            return _parse(tomllib.loads(decode(file.read(_MAX_BYTES))), str(path), warnings)
    except (OSError, ValueError, RecursionError) as error:
        warnings.append(f"{path} is ignored until it is mended: {error}")
        return {}


def _parse(given: Mapping[str, Any], source: str, warnings: list[str]) -> dict[str, Any]:
    values = {}
    for written, value in given.items():
        key = written.lower().replace("-", "_")
        try:
            if key not in KEYS:
                near = difflib.get_close_matches(key, KEYS, 1)
                raise ValueError(f"did you mean `{near[0]}`?" if near else f"the keys are {', '.join(KEYS)}")
            values[key] = KEYS[key](value)
        except ValueError as error:
            warnings.append(f"{source}: `{written} = {str(value)[:40]}` is ignored; {error}")
    return values


def _resolve(layers: list[tuple[str, dict[str, Any]]], warnings: list[str]) -> Config:
    values = {key: value for _, layer in layers for key, value in layer.items()}
    sources = {key: source for source, layer in layers for key in layer}
    level = values.get("level", Config.level)
    defaults = dict.fromkeys(KEYS, "default") | {"mode": f"level {level}"}
    return Config(**{"mode": LEVELS[level], **values}, sources=defaults | sources, warnings=tuple(warnings))


def _weakens(key: str, value: Any, baseline: Config) -> bool:
    match key:
        case "level":
            return list(LEVELS).index(value) < list(LEVELS).index(baseline.level)
        case "mode":
            return MODES.index(value) < MODES.index(baseline.mode)
        case "model_kinds":
            return not set(value) >= set(baseline.model_kinds)
        case "skip_tools":
            return not set(value) <= set(baseline.skip_tools)
        case "model" | "timeout":
            return False
    return bool(value < getattr(baseline, key))
