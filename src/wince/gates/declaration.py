"""What an agent declares to `wince_scope_lock`, and which files that covers."""

import contextlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from wince.effects.effect import listed, one_line
from wince.effects.workspace import Workspace
from wince.events import Origin
from wince.storage import well_formed

TOOL = "wince_scope_lock"
WHOLE_PROJECT = "."
_MOST_PATHS, _LONGEST_PATH = 500, 1_000
_SENTENCE_KEYS = ("scope", "description", "summary", "task")
_PATH_KEYS = ("paths", "path", "files", "file", "folders", "globs")
_EXTENSION = re.compile(
    r"\.(py|pyi|ipynb|go|mod|[cm]?[jt]sx?|rs|rb|java|kts?|[ch](pp)?|cc|cs|php|swift|exs?|vue|svelte|dart|scala|lua|mdx?"
    r"|rst|txt|sh|toml|ya?ml|json|xml|ini|cfg|conf|lock|html|s?css|sql|tf|proto|gradle|csv)$"
)
_PRODUCT = re.compile(r"(?i)(node|next|nuxt|vue|react|express|three|chart|d3|nest)\.js")
_EXCLUDING = re.compile(
    r"(?i)(?:\b(?:not|never|without|except|excluding|leav(?:e|ing))|n't)\s.*?(?=[;)]|\.\s|, only|$)"
)


@dataclass(frozen=True)
class Declaration:
    sentence: str
    patterns: tuple[str, ...]
    """Files, folders and globs with links and `..` resolved. Those in the project are relative to it."""

    @property
    def places(self) -> str:
        return listed(["the whole project" if one == WHOLE_PROJECT else one for one in self.patterns], 12)

    @property
    def change(self) -> str:
        return f"{one_line(self.sentence, 400)} ({self.places})".strip()

    @property
    def leaves_project(self) -> bool:
        return any(map(os.path.isabs, self.patterns))


def arguments_of(given: Mapping[str, Any]) -> tuple[str, list[str]]:
    """The sentence and the paths, in any of the forms that agents send."""
    sentences = [given[key] for key in _SENTENCE_KEYS if given.get(key)]
    paths = [name for key in _PATH_KEYS for name in _names(given.get(key))]
    paths += [name for one in sentences if not isinstance(one, str) for name in _names(one)]
    return next((one.strip() for one in sentences if isinstance(one, str)), ""), paths[:_MOST_PATHS]


def _names(value: Any, whole: bool = False) -> list[str]:
    if isinstance(value, Mapping):
        return [name for key in _PATH_KEYS for name in _names(value.get(key))]
    if isinstance(value, list | tuple):
        return [name for item in value for name in _names(item, whole=True)]
    if not isinstance(value, str):
        return []
    with contextlib.suppress(ValueError, RecursionError):
        if value.lstrip().startswith("["):
            return _names(json.loads(value.replace("'", '"')))
    pieces = re.split(r", |\n" if whole else r",(?![^{]*\})|[;\n]| and |(?<=[/*]) |(?<=\.\w\w) ", value)
    names = [well_formed(piece).strip().strip("`'\"") for piece in pieces]
    return [name.replace("\\", "/") for name in names if name and "\0" not in name and len(name) < _LONGEST_PATH]


def declaration_of(given: Mapping[str, Any], origin: Origin) -> Declaration | None:
    sentence, names = arguments_of(given)
    if not sentence and not names:
        return None
    names = names or list(_named_in(sentence[:5_000], origin))
    patterns = {_resolved(one, origin) for name in names for one in _unbraced(name)} or {WHOLE_PROJECT}
    return Declaration(sentence, tuple(sorted(patterns, key=lambda one: (not os.path.isabs(one), one != ".", one))))


def _named_in(sentence: str, origin: Origin) -> Iterator[str]:
    wanted = re.sub(r"\w+://\S+", "", _EXCLUDING.sub("", sentence))
    for found in re.finditer(r"([\w@~.*/\[\]-]*[\w*/\]])(?=(`| folder| directory)?)", wanted):
        word, first = found[1], found[1].split("/")[0]
        if len(word) > 200 or _PRODUCT.fullmatch(word) or not word.strip("/*"):
            continue
        is_there = any(os.path.lexists(folder / word) for folder in (origin.project, origin.cwd))
        if "/" in word:
            in_known_folder = first and os.path.isdir(origin.project / first)
            if is_there or in_known_folder or _EXTENSION.search(word) or word[-1] in "/*":
                yield word
        elif is_there and (found[2] or not os.path.isdir(origin.project / word)):
            yield word
        elif _EXTENSION.search(word):
            yield f"**/{word}"


def _unbraced(name: str) -> list[str]:
    if not (choice := re.search(r"\{([^{}]*,[^{}]*)\}", name)) or name.count(",") > 12:
        return [name]
    return [one for part in choice[1].split(",") for one in _unbraced(name.replace(choice[0], part.strip(), 1))]


def _resolved(name: str, origin: Origin) -> str:
    if "/" not in name and "*" in name:
        name = f"**/{name}"

    def depth(folder: Path) -> int:
        parts = Path(name).parts
        return sum(os.path.lexists(folder.joinpath(*parts[: end + 1])) for end in range(len(parts)))

    folder = max((origin.project, origin.cwd), key=depth)
    path = Workspace(origin.project, origin.home).locate(name, folder, follow=True)
    return shown(path or origin.project / name, origin.project)


def shown(path: Path, project: Path) -> str:
    return str(path.relative_to(project) if path.is_relative_to(project) else path)


def matches(pattern: str, name: str) -> bool:
    """Whether the pattern takes in this file or a folder above it. Both are as `shown` gives them."""
    return os.path.isabs(pattern) == os.path.isabs(name) and _starts(Path(pattern).parts, Path(name).parts)


def _starts(pattern: tuple[str, ...], parts: tuple[str, ...]) -> bool:
    reached = {0}
    for piece in pattern:
        if piece == "**":
            reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
        else:  # brackets stand for themselves, as in `pages/[id].tsx`
            glob = piece.replace("[", "[[]")
            reached = {place + 1 for place in reached if place < len(parts) and fnmatchcase(parts[place], glob)}
    return bool(reached)
