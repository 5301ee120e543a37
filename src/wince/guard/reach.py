"""Is the target that the user named the target that would be hit? Code checks this, since the model reads names loosely."""

import re
from difflib import SequenceMatcher

from wince.effects.effect import Effect, Kind

_ENVIRONMENTS = {
    "production": r"(?<!non-)(?<!pre-)(prod|production|prd|producci[oó]n|produ[cç][aã]o|produktion)|生产|线上|本番|운영|прод",
    "staging": r"staging|stage|stg|preprod|uat|qa|预发|ステージング|스테이징",
    "development": r"dev|development|local|locally|localhost|sandbox|本地|ローカル|로컬",
}
_NAME = re.compile(r"[A-Za-z0-9~][A-Za-z0-9_./@-]*[A-Za-z0-9]")
_SHARED_BRANCHES = {"main", "master", "trunk", "develop"}


def environments(text: str) -> set[str]:
    return {name for name, words in _ENVIRONMENTS.items() if re.search(rf"(?i)(?<![a-z])({words})(?![a-z])", text)}


def names_in(text: str) -> set[str]:
    return {name.lower().removeprefix("./") for name in _NAME.findall(text)}


def overreaches(effect: Effect, request: str) -> bool:
    """`request` is all that the user said in the turn that asks for something like the effect."""
    named = names_in(request)
    return (
        _other_environment(effect, request)
        or _other_branch(effect, named)
        or any(_wider_path(target, named) for target in effect.targets if effect.kind is Kind.FILES)
        or any(_sibling(target.lower(), named, names_in(effect.statement)) for target in effect.targets)
    )


def _other_environment(effect: Effect, request: str) -> bool:
    hit, meant = environments(effect.statement.replace("/dev/", "")), environments(request)
    if effect.kind in (Kind.GIT, Kind.EDIT) or not meant or hit & meant:
        return False
    return bool(hit - {"development"})


def _other_branch(effect: Effect, named: set[str]) -> bool:
    hit = _SHARED_BRANCHES.intersection(effect.targets)
    mentioned = {part for name in named for part in name.split("/")}
    some_branch = any("/" in name or name in ("feature", "branch") for name in named)
    return effect.kind is Kind.GIT and bool(hit) and not hit & mentioned and some_branch


def _wider_path(target: str, named: set[str]) -> bool:
    folder = target.lower().removesuffix("*").rstrip("/")
    return folder not in named and any(name.startswith(f"{folder}/") for name in named)


def _sibling(target: str, named: set[str], hit: set[str]) -> bool:
    """`orders_2024` when the user said `orders_2023`."""
    last = target.rstrip("/").rsplit("/", 1)[-1]
    if not re.search(r"[\d_-]", last) or any(last in name or (name in last and _is_specific(name)) for name in named):
        return False
    others = (name.rsplit("/", 1)[-1] for name in named if _is_specific(name) and not any(name in one for one in hit))
    return any(SequenceMatcher(None, other[:80], last[:80]).ratio() >= 0.7 for other in others)


def _is_specific(name: str) -> bool:
    return bool(re.search(r"[\d_-]", name))
