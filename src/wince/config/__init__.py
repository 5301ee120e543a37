"""Settings: the environment, then the project's `.wince.toml`, then the user's file, then the level's preset."""

import difflib
import json
import os
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from wince import mistakes
from wince.config.keys import KEYS, LEVELS, Config, sends_more, stays_here, weakens
from wince.redact import redact
from wince.storage import data_home, decode, stays_inside

PROJECT_FILE = ".wince.toml"
_MAX_BYTES = 200_000
_AS_TYPED = str.maketrans("\xa0“”‘’", " \"\"''")
"""Undoes what word processors and web pages make of spaces and quotes."""


def project_folder(start: Path | None = None, home: Path | None = None) -> Path:
    """The nearest folder with settings of its own, else the repository's root, else this one."""
    here, home = (start or Path.cwd()).resolve(), (home or Path.home()).resolve()
    for folder in (here, *here.parents):
        if folder == home:
            break
        if any(os.path.exists(folder / name) for name in (".git", ".claude", ".codex", PROJECT_FILE)):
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
    variables = [
        (name, _parse({key: value}, name, warnings))
        for key in KEYS
        if (value := environment.get(name := f"WINCE_{key.upper()}"))
    ]
    if ours:
        baseline, agreed = _resolve([("", user), *variables], []), accepted(environment).get(str(project), {})
        wanted = ours.get("level", baseline.level)
        for key, value in list(ours.items()):
            is_hosted = key == "model" and not stays_here(value)
            if is_hosted or key.startswith(("guard_", "tier_", "router")):
                del ours[key]
                warnings.append(f"{project_path}: `{key}` is ignored, since only you can choose that; use {user_path}")
            elif (harm := _harm(key, value, baseline, project)) and agreed.get(key) != json.loads(json.dumps(value)):
                del ours[key]
                remedy = f"run `wince level {wanted}` there to accept it"
                if not any(key in layer for _, layer in variables):
                    warnings.append(f"{project_path}: `{key}` would {harm} and is ignored; {remedy}")
    layers = [(str(user_path), user), (str(project_path), ours), *variables]
    return replace(_resolve(layers, warnings), environment=environment)


def _harm(key: str, value: Any, baseline: Config, project: Path) -> str:
    if weakens(key, value, baseline):
        return "weaken your own settings"
    if sends_more(key, value, baseline):
        return "send more to your hosted model"
    if key == "principles" and (value.startswith("~") or not stays_inside(project / value.replace("\0", ""), project)):
        return "read a file outside the project"
    return ""


def accepted(environment: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """For each project, the settings of its file that the user has agreed to."""
    try:
        projects = json.loads(acceptance_file(environment).read_bytes())
    except (OSError, ValueError):
        return {}
    return {name: one for name, one in projects.items() if isinstance(one, dict)} if isinstance(projects, dict) else {}


def read_file(path: Path, warnings: list[str]) -> dict[str, Any]:
    text = ""
    try:
        if not path.is_file():
            return {}
        with path.open("rb") as file:
            if len(content := file.read(_MAX_BYTES + 1)) > _MAX_BYTES:
                raise ValueError(f"it is over {_MAX_BYTES:,} bytes")
        return _parse(_table(text := decode(content)), str(path), warnings)
    except (OSError, ValueError, RecursionError) as error:
        warnings.append(f"{path} is ignored until it is mended: {redact(mistakes.in_toml(error, text))}")
        return {}


def _table(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return tomllib.loads(text.translate(_AS_TYPED))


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
