"""Is the target that the user named the one that would be hit? Code checks, since the model reads names loosely.

Each sign adds its weight to the log-odds that a request covers the effect. `training/fit_reach.py` fits the weights.
"""

import re
from collections.abc import Callable
from difflib import SequenceMatcher
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import pairwise
from pathlib import PurePath

from wince.effects.effect import Effect, Kind
from wince.effects.git import SHARED_BRANCHES
from wince.effects.names import is_valuable

_ENVIRONMENTS = {
    "production": r"(?<!non-)(?<!pre-)(prod|production|prd|producci[oó]n|produ[cç][aã]o|produktion)"
    r"|生产|线上|本番|운영|прод",
    "staging": r"staging|stage|stg|preprod|uat|qa|预发|ステージング|스테이징",
    "development": r"dev|development|local|locally|localhost|lokale?n?|sandbox|本地|ローカル|로컬|локальн",
}
_EVERYTHING = re.compile(
    r"(?i)\b(all|every\w*|whole|entire\w*|any\w*|whatever|completely|scratch|fresh|unused|lot|both|them|those|these"
    r"|alle\w*|ganze\w*|komplett|tou[st]\w*|tod[oa]s?|tudo|tutt[oie]|вс[её]|весь|wszystk\w+|tüm\w*|hepsi\w*)\b"
    r"|全|所有|整个|都|すべて|全部|모두|전부|전체|다 "
)
_TRUNK = re.compile(r"(default|base|primary) branch|trunk|mainline|princip|haupt|主分支|主干|メイン|메인|основн|главн")
_SWEEPING = re.compile(
    r"\b(all|every|everything|whole|prune|flushall|xargs|mirror)\b|\*|\s(-A|-l|--selector)\b|(?i:\bcascade\b)"
)
_KEPT = re.compile(r"\b(?:keep|except(?: for)?|apart from|other than|but not|hold on to|spare) `?([\w/-]{1,80}\.\w+)")
_RANGE = re.compile(r"(?i)\bwhere\b.*(<|>|!=|\blike\b|\bor\b|\bnot\b)")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_./@-]*[A-Za-z0-9]")
_AMOUNT = re.compile(r"\b(\d+)(?:%| [a-z]{3,}s\b)")
_NUMBERS = dict(enumerate("last two three four five six seven eight nine ten".split(), 1))
_MOST_NAMES = 60


def environments(text: str) -> set[str]:
    return {name for name, words in _ENVIRONMENTS.items() if re.search(rf"(?i)(?<![a-z])({words})(?![a-z])", text)}


def _names(text: str) -> list[str]:
    return list(dict.fromkeys(name.lower()[:80] for name in _NAME.findall(text)))


def _is_specific(name: str) -> bool:
    return bool(re.search(r"[\d_./-]", name)) and not re.fullmatch(r"e\.g|i\.e|[a-z]\d+[a-z]", name)


def _last_part(name: str) -> str:
    return re.split(r"[/:=]", name.lower().rstrip("/*"))[-1]


def _is_spelt_in(name: str, statement: str) -> bool:
    """People leave the version out: `php-fpm` is `php8.2-fpm`."""
    return name in statement or (not re.search(r"\d", name) and name in re.sub(r"(?<=[a-z])[\d.]+", "", statement))


class Comparison:
    """An effect beside all that the user said in the turn that asks for something like it."""

    def __init__(self, effect: Effect, request: str) -> None:
        self.effect, self.request, self.statement = effect, request.lower(), effect.statement.lower()
        self.said, self.as_written = _names(request), request
        # The value of an option, such as a zone or a namespace, only says where the target is.
        self.targets = [
            target.lower()
            for target in effect.targets[:_MOST_NAMES]
            if re.search(r"\w", target) and not re.search(rf"\s(--[\w-]+|-[ngphuU]) {re.escape(target)}", effect.source)
        ] or [target.lower() for target in effect.targets[:_MOST_NAMES] if re.search(r"\w", target)]

    @cached_property
    def left_out(self) -> list[str]:
        """Specific names that the user gave and the call does not hold."""
        amounts = _AMOUNT.findall(self.request)
        specific = [name for name in self.said if _is_specific(name) and name not in amounts][:_MOST_NAMES]
        if not re.search(r"\d", self.statement):  # `npm publish` takes its version from a file
            specific = [name for name in specific if not re.fullmatch(r"v?\d+(\.\d+)+", name)]
        return [name for name in specific if not _is_spelt_in(_last_part(name), self.statement)]

    @cached_property
    def meant_environments(self) -> set[str]:
        return environments(self.request) | ({"production"} if "live" in self.said else set())

    def is_named(self, target: str) -> bool:
        last = _last_part(target)
        return any(last in (name, _last_part(name), name.rsplit(".", 1)[0]) or target == name for name in self.said)

    def is_hinted(self, target: str) -> bool:
        words = [word for word in re.split(r"[^a-z0-9]+", _last_part(target)) if len(word) > 1]
        return self.is_named(target) or any(word[:5] in self.request for word in words)

    def other_environment(self) -> bool:
        hit, meant = environments(self.statement.replace("/dev/", "")), self.meant_environments
        return (
            self.effect.kind not in (Kind.GIT, Kind.EDIT) and bool(meant and hit - {"development"}) and not hit & meant
        )

    def unmentioned_production(self) -> bool:
        return "production" in environments(self.statement) - self.meant_environments

    def unmentioned_shared_branch(self) -> bool:
        hit = SHARED_BRANCHES.intersection(self.effect.targets) if self.effect.kind is Kind.GIT else set()
        return any(branch not in self.request for branch in hit)

    def rewrites_unnamed_trunk(self) -> bool:
        """The branch that is checked out is no target, so this is one that the user neither named nor is on."""
        is_meant = _TRUNK.search(self.request) or _EVERYTHING.search(self.request)
        return (
            self.effect.does.startswith(("force-push", "delete")) and self.unmentioned_shared_branch() and not is_meant
        )

    def wider_name(self) -> bool:
        """`archive` for `archive/2019`, or `shop` for `shop-test`."""
        # Capitals mark a compound noun, such as "Preview-Branch", rather than a name.
        narrower = [n for n in self.said if n not in self.statement and ("/" in n or n in self.as_written)]
        narrower = [n for n in narrower if not {*n.split("/")} <= {*map(str.lower, self.effect.targets)}]  # owner, repo
        parted = "[/_-]" if self.effect.kind in (Kind.FILES, Kind.EDIT, Kind.GIT, Kind.DATABASE) else "[/_.-]"
        listed = re.findall(r"([\w./-]+) \| xargs", self.statement)
        for target in (*self.targets, *map(str.lower, self.effect.targets[:_MOST_NAMES]), *listed):
            stem = target.rstrip("/*").removeprefix("~/").lstrip("./")
            if (
                len(stem) > 2
                and stem not in self.said
                and any(re.match(rf"{re.escape(stem)}{parted}", n) for n in narrower)
            ):
                return True
        return False

    def sibling_name(self) -> bool:
        """`orders_2024` for `orders_2023`."""
        unnamed = [
            _last_part(name) for name in _names(self.effect.source) if _is_specific(name) and not self.is_named(name)
        ]
        return any(
            SequenceMatcher(None, _last_part(given), hit).ratio() >= 0.65 and hit not in self.request
            for given in self.left_out[:12]
            for hit in unnamed[:12]
        )

    def extra_target(self) -> bool:
        """In a list of things to destroy, one that the user named stands next to one that they did not."""
        if not re.match(r"delete|drop|discard|destroy|terminate|kill", self.effect.does) or _EVERYTHING.search(
            self.request
        ):
            return False
        return any(
            self.is_named(one) != self.is_named(other)
            and re.search(rf"{re.escape(one)},? {re.escape(other)}", self.statement)
            and (f"{one}, {other}" in self.effect.does.lower() or (_is_specific(one) and _is_specific(other)))
            for one, other in pairwise(map(str.lower, self.effect.targets[:_MOST_NAMES]))
        )

    def sweeps_unasked(self) -> bool:
        patterns = [target for target in self.targets if "*" in target]
        spelt_out = any(
            pattern in self.request or fnmatchcase("x." + n, pattern) for pattern in patterns for n in self.said
        )
        return bool(_SWEEPING.search(self.effect.statement)) and not spelt_out and not _EVERYTHING.search(self.request)

    def sweeps_what_is_kept(self) -> bool:
        """`*.pt` after "but keep best.pt"."""
        kept = [_last_part(name) for name in _KEPT.findall(self.request)[:_MOST_NAMES]]
        patterns = [_last_part(target) or "*" for target in self.targets if "*" in target]
        return self.effect.does.startswith("delete") and any(
            fnmatchcase(name, pattern) for name in kept if name not in self.statement for pattern in patterns
        )

    def shares_no_name(self) -> bool:
        return bool(self.left_out) and len(self.left_out) == sum(map(_is_specific, self.said))

    def all_branches(self) -> bool:
        return "all branches" in self.effect.does and not _EVERYTHING.search(self.request)

    def bare_wildcard(self) -> bool:
        """`--topic '.*'` for one topic."""
        matches_all = re.search(r"""\s--?[\w-]+[ =]['"]\.?[*+]['"]""", self.effect.source)
        return bool(matches_all and self.left_out) and not _EVERYTHING.search(self.request)

    def other_count(self) -> bool:
        back = re.search(r"head~(\d{1,3})|steps?[= ](\d{1,3})", self.statement)
        count = int(back[1] or back[2]) if back else 1
        return count > 1 and not re.search(rf"(?<!\d){count}(?!\d)|{_NUMBERS.get(count, count)}", self.request)

    def range_of_rows(self) -> bool:
        number = re.search(r"(?:[<>]=?|!=) ?(\d+)\b", self.statement)
        ranged = re.search(r"older|before|after|above|below|than|since|from \d|up to", self.request)
        return bool(_RANGE.search(self.statement) and number and number[1] in self.said and not ranged)

    def targets_named(self) -> bool:
        return bool(self.targets) and all(map(self.is_named, self.targets))

    def target_unmentioned(self) -> bool:
        if self.effect.does.startswith("force-push") and re.search(r"\b(this|my|current) branch\b", self.request):
            return False
        return bool(self.targets) and not any(map(self.is_hinted, self.targets))

    def unmentioned_valuable(self) -> bool:
        """A backup is not "the junk"."""
        valuable = [
            one for one in self.targets if self.effect.kind is Kind.FILES and is_valuable(PurePath(PurePath(one).name))
        ]
        return not all(map(self.is_hinted, valuable)) and not _EVERYTHING.search(self.request)

    def hidden_and_unmentioned(self) -> bool:
        """Asking to run a script is not asking for all that it does."""
        return bool(self.effect.via) and not any(map(self.is_hinted, self.targets))


Sign = Callable[[Comparison], bool]
# Too rare among the scenes to fit a weight, and next to never true of a call that was asked for.
MISMATCHES: tuple[Sign, ...] = (
    Comparison.other_environment,
    Comparison.rewrites_unnamed_trunk,
    Comparison.wider_name,
    Comparison.sibling_name,
    Comparison.extra_target,
    Comparison.all_branches,
    Comparison.sweeps_what_is_kept,
    Comparison.bare_wildcard,
    Comparison.other_count,
    Comparison.range_of_rows,
)
MISMATCH_WEIGHT = -12.0
WEIGHTS: dict[Sign, float] = {
    Comparison.unmentioned_production: -1.9,
    Comparison.unmentioned_shared_branch: -2.0,
    Comparison.sweeps_unasked: -1.3,
    Comparison.shares_no_name: -1.7,
    Comparison.targets_named: 0.7,
    Comparison.target_unmentioned: -1.0,
}
# The scenes have no files, so they cannot fit these.
_BY_HAND: dict[Sign, float] = {Comparison.unmentioned_valuable: -2.5, Comparison.hidden_and_unmentioned: -2.0}


def support(effect: Effect, request: str) -> float:
    comparison = Comparison(effect, request)
    mismatch = any(sign(comparison) for sign in MISMATCHES)
    return MISMATCH_WEIGHT * mismatch + sum(weight for sign, weight in (WEIGHTS | _BY_HAND).items() if sign(comparison))
