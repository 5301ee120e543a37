"""What a file is, and what a change to it means, in the words that people use for their rules."""

import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import PurePath

from wince.effects.changes import COMMENT, Change
from wince.effects.effect import listed, one_line
from wince.effects.markers import MARKERS, SAFEGUARDS
from wince.effects.names import LOCK_FILE

_MAX_LINES = 400
_TEST = re.compile(r"(^|/)(tests?|specs?|__tests__|e2e|cypress)/|[._-](test|spec)s?\.\w+$|(^|/)test_|Tests?\.\w+$")
_MANIFEST = re.compile(
    r"(^|/)(package\.json|pyproject\.toml|requirements[\w.-]*\.(txt|in)|setup\.(py|cfg)|Pipfile|Cargo\.toml|go\.mod|Gemfile"
    r"|composer\.json|pom\.xml|build\.gradle(\.kts)?|build\.sbt"
    r"|mix\.exs|pubspec\.yaml|Podfile|Package\.swift|\w[\w.]*\.csproj)$"
)
_ROLES = (
    (re.compile(r"(^|/)(vendor|third[_-]party|node_modules|site-packages)/"), "vendored third-party file"),
    (re.compile(r"(^|/)(gen|generated|__generated__|dist)/|[._](pb|pb2|gen|generated|g|min)\.\w+$"), "generated file"),
    (LOCK_FILE, "lock file"),
    (re.compile(r"\.snap$|__snapshots__/|\.golden$|(^|/)(testdata|fixtures|golden)/"), "test snapshot or fixture"),
    (_TEST, "test file"),
    (re.compile(r"(^|/)(migrations?|migrate|alembic/versions)/"), "database migration"),
    (
        re.compile(r"\.github/workflows/|\.gitlab-ci|\.circleci/|Jenkinsfile|-pipelines\.yml|\.buildkite/"),
        "CI pipeline",
    ),
    (_MANIFEST, "package manifest"),
    (re.compile(r"(^|/)(locales?|i18n|l10n|translations)/|\.(po|xlf|strings|arb)$"), "translation file"),
    (re.compile(r"(^|/)\.env"), "environment file"),
    (re.compile(r"\.(md|mdx|rst|adoc)$"), "documentation file"),
    (re.compile(r"\.(ya?ml|toml|ini|cfg|conf|properties)$|config\.json$|(^|/)\.\w+rc"), "config file"),
)
_LANGUAGES = dict(
    pair.split("=")
    for pair in """py=Python js=JavaScript jsx=JavaScript mjs=JavaScript cjs=JavaScript ts=TypeScript
    tsx=TypeScript go=Go
    rs=Rust rb=Ruby java=Java kt=Kotlin cs=C# php=PHP swift=Swift m=Objective-C c=C cpp=C++ cc=C++ sh=shell
    ex=Elixir css=CSS scss=Sass sql=SQL tf=Terraform dart=Dart scala=Scala pl=Perl ps1=PowerShell
    vue=Vue svelte=Svelte html=HTML sol=Solidity lua=Lua hs=Haskell jl=Julia f90=Fortran proto=protobuf""".split()
)
_DEPENDENCY = re.compile(
    r'"(?!version"|node")([@\w./-]+)": ?"(?:[~^<>=]*\d|\*|latest|workspace:)'
    r"|^(?:gem|pod) ['\"]([\w/-]+)|<artifactId>([\w.-]+)|Include=\"([\w.]+)\"|^\{:(\w+),"
    r"|^(?:\w*[iI]mplementation|api|compile\w*) ?\(?['\"][\w.-]+:([\w.-]+)|^(?:require )?([\w.-]+\.\w+/\S+) v\d"
    r"|(?:^|['\"])([A-Za-z][\w.-]*)(?:\[[\w,]+\])?[=~<>]=\d"
    r"|^(?!version|edition|sdk|[\w-]*python|rust-version)([\w-]+) ?[=:] ?(?:\{.*version|['\"]?[~^]\d|\"\d)"
    r"|^['\"]([a-z][\w.-]*)['\"],?$|^([a-z][\w.-]*)$"
)
_IMPORT = re.compile(
    r"(?:from|require\(?|^import|#include) ?['\"<]([@\w][^'\">]*)['\">]|^from (\w[\w.]*) import"
    r"|^(?:import|using|use) (?!type|\w+ from)(?:static )?(\w[\w.:\\]*\w)(?:;| as |$|::\{)"
    r"|^\"([\w.-]+\.\w+/[\w./-]+)\"$"
)
_STANDARD = re.compile(
    r"node:|(fs|path|os|url|util|crypto|https?|events|stream|child_process)(/|$)|std::|java\.|System\b"
)
_PIECE = re.compile(r"\d+(?:[._]\d+)*|(?:--)?[^\W\d][\w-]*|\S")
_HANDLER = re.compile(r"except\b[^:]*:$")
_DIRECTIVE = MARKERS["silence the linter or type checker"]
_LICENCE = re.compile(r"(?i)copyright|©|SPDX-|licen[sc]ed under")
_DEFINITION = re.compile(
    r"(?:\b(?:def|fn|fun|function|func(?: \([^)]*\))?) (?:self\.)?|^(?:public|protected) [\w<>\[\], ?]*?\b"
    r"|^export const )"
    r"(\w+)(?:<[^(]*>)?(?: = (?:async )?)?(\([^{]*?)(?: ?\{.*|: ?|;| =>.*| do)?$"
)
_ASSERTION = re.compile(r"\b(assert\w*|expect|should|require\.\w+|XCTAssert\w*|t\.(Error|Fatal)f?)\b", re.IGNORECASE)
_TEST_CASE = re.compile(r"^(async )?(def test|func Test|fn test|(it|test)[( ]['\"`]|@Test|\[(Fact|Test)\]|#\[test\])")
_SKIP = re.compile(
    r"\.(skip|only|todo|fixme|xfail|skipif)\b|\bx(it|describe|test)\b|t\.Skip|@(Disabled|Ignore|skip)|#\[ignore"
    r"|markTestSkipped|\bSkip ?=|^(skip|pending)\b|skipTest|XCTSkip|@tag :skip"
)
_SCHEMA = re.compile(
    r"(?i:\b(create|alter|drop) (table|(unique )?index|column))|= (models\.\w+(Field|Key)|(\w+\.)?(mapped_c|C)olumn)\("
    r"|\b(add|remove|rename|change|drop|create)_(column|table|index|reference)|@Column|migrations\.\w+(Field|Model)"
)


@dataclass(frozen=True)
class Meaning:
    does: str
    line: str = ""


def role_of(name: str, content: str = "", new: bool = False) -> str:
    role = next((role for pattern, role in _ROLES if pattern.search(name)), None)
    if re.search(r"(?i)generated (by|from|file|code)|@generated|auto-?generated", content[:200]):
        role = role if role == "database migration" else "generated file"
    role = role or f"{_LANGUAGES.get(PurePath(name).suffix[1:], '')} file".strip()
    return f"{'a new' if new else 'the existing' if role == 'database migration' else 'the'} {role}"


def of_change(name: str, change: Change) -> list[Meaning]:
    if name.endswith((".md", ".mdx", ".rst")):
        return [Meaning(f"change its section {one_line(change.section, 40)}")] if change.section else []
    removed, added = change.removed[:_MAX_LINES], change.added[:_MAX_LINES]
    return [found for reading in _READINGS for found in reading(name, removed, added)]


def _named(pattern: re.Pattern[str], lines: list[str]) -> dict[str, str]:
    return {next(filter(None, match.groups())): line for line in lines for match in pattern.finditer(line)}


def _is_standard(name: str, module: str) -> bool:
    if name.endswith(".py"):
        return module.split(".")[0] in sys.stdlib_module_names
    return bool(_STANDARD.match(module)) or (name.endswith(".go") and "." not in module)


def _libraries(name: str, removed: list[str], added: list[str]) -> Iterator[Meaning]:
    manifest = bool(_MANIFEST.search(name))
    was, now = (_named(_DEPENDENCY if manifest else _IMPORT, lines) for lines in (removed, added))
    gone, new = [key for key in was if key not in now], [key for key in now if key not in was]
    if gone and new:
        yield Meaning(f"switch from {listed(gone, 1)} to {listed(new, 1)}", now[new[0]])
    elif new and manifest:
        yield Meaning(f"add the dependency {listed(new, 2)}", now[new[0]])
    elif new:
        outside = [module for module in new if not _is_standard(name, module)]
        yield Meaning(f"import {', '.join(outside[:2])}" if outside else f"use the standard library's {new[0]}")
    elif gone and manifest:
        yield Meaning(f"remove the dependency {listed(gone, 2)}", was[gone[0]])
    elif now and manifest:
        yield Meaning(f"change the version of {listed(list(now), 2)}", next(iter(now.values())))


def _signatures(name: str, removed: list[str], added: list[str]) -> Iterator[Meaning]:
    if _TEST.search(name):
        return
    was, now = ({m[1]: (m[2], line) for line in lines if (m := _DEFINITION.search(line))} for lines in (removed, added))
    for function, (parameters, line) in was.items():
        private = (
            function.startswith("_") or line.startswith("private") or (name.endswith(".go") and function[0].islower())
        )
        described = f"the {'private ' if private else ''}function {function}"
        if function in now and now[function][0] != parameters:
            yield Meaning(f"change the signature of {described}", now[function][1])
        elif function not in now:
            yield Meaning(f"{'rename' if now.keys() - was.keys() else 'remove'} {described}", line)


def _tests(name: str, removed: list[str], added: list[str]) -> Iterator[Meaning]:
    def count(pattern: re.Pattern[str], lines: list[str]) -> int:
        return sum(bool(pattern.search(line)) and not COMMENT.match(line) for line in lines)

    if not (_TEST.search(name) or name.endswith(".rs")):
        return
    if count(_SKIP, added) > count(_SKIP, removed):
        yield Meaning("skip a test", next(filter(_SKIP.search, added)))
    elif count(_TEST_CASE, removed) > count(_TEST_CASE, added):
        yield Meaning("delete a test")
    elif count(_ASSERTION, removed) > count(_ASSERTION, added):
        yield Meaning("remove an assertion", next(filter(_ASSERTION.search, removed)))
    elif count(_TEST_CASE, added) > count(_TEST_CASE, removed):
        yield Meaning("add a test")
    elif count(_ASSERTION, removed):
        yield Meaning("change what a test expects", next(filter(_ASSERTION.search, added)))


def _schema(name: str, removed: list[str], added: list[str]) -> Iterator[Meaning]:
    lines = [line for line in added + removed if not COMMENT.match(line)]
    whole_file = re.search(r"schema\.(prisma|rb|sql)$", name)
    if line := next((line for line in lines if whole_file or _SCHEMA.search(line)), None):
        yield Meaning("change the database schema", line)


def _statements(lines: list[str]) -> list[str]:
    """A handler's first line is read with it."""
    return [
        f"{line} {following}" if _HANDLER.match(line) else line
        for line, following in pairwise([*lines, ""])
        if not COMMENT.match(line) or _DIRECTIVE.search(line)
    ]


def _markers(name: str, removed: list[str], added: list[str]) -> Iterator[Meaning]:
    marked = False
    code_gone, code_come = (_statements(lines) for lines in (removed, added))
    for patterns, more, fewer in ((MARKERS, code_come, code_gone), (SAFEGUARDS, code_gone, code_come)):
        for does, pattern in patterns.items():
            lines = list(filter(pattern.search, more))
            if len(lines) > len(list(filter(pattern.search, fewer))):
                marked = True
                yield Meaning(does, lines[0])
    if not marked and (removed or added) and all(map(COMMENT.match, removed + added)):
        yield Meaning("change only comments" if added else "remove comments")


def _one_word(name: str, removed: list[str], added: list[str]) -> Iterator[Meaning]:
    """The model is poor at comparing numbers, and at spotting the one word that differs."""
    if len(removed) != len(added) or _MANIFEST.search(name):
        return
    for before, after in zip(removed[:3], added, strict=False):
        was, now = _PIECE.findall(before), _PIECE.findall(after)
        differing = [place for place, pair in enumerate(zip(was, now, strict=False)) if pair[0] != pair[1]]
        if len(was) != len(now) or len(differing) != 1 or COMMENT.match(before):
            continue
        old, new = was[differing[0]], now[differing[0]]
        setting = next((word for word in reversed(was[: differing[0]]) if word[0].isalpha()), "a number")
        if all(re.fullmatch(r"\d[\d_]{0,20}(\.\d+)?", word) for word in (old, new)):
            yield Meaning(f"{'raise' if float(new) > float(old) else 'lower'} {setting}", after)
        elif {old.lower(), new.lower()} == {"true", "false"}:
            yield Meaning(f"turn {setting} {'on' if new.lower() == 'true' else 'off'}", after)
        elif old.isalpha() and new.isalpha() and _is_respelt(old, new) and re.search(rf"['\"][^'\"]*{new}", after):
            yield Meaning("fix a typo in a string", after)
        elif old.isupper() and _is_respelt(old, new) and re.search(rf"env\W+{new}", after):
            yield Meaning("fix a typo in a variable's name", after)
        elif all(
            re.search(rf"(new |= ?){re.escape(word)}[(.]", line) and word[0].isupper()
            for word, line in ((old, before), (new, after))
        ):
            yield Meaning(f"switch from {old} to {new}", after)


def _is_respelt(old: str, new: str) -> bool:
    return len(new) > 3 and abs(len(old) - len(new)) <= 1 and SequenceMatcher(None, old, new).ratio() >= 0.8


def _licence(name: str, removed: list[str], added: list[str]) -> Iterator[Meaning]:
    if any(map(_LICENCE.search, filter(COMMENT.match, removed))) and not any(map(_LICENCE.search, added)):
        yield Meaning("remove the copyright and licence header")


_READINGS: tuple[Callable[[str, list[str], list[str]], Iterator[Meaning]], ...] = (
    _tests,
    _signatures,
    _schema,
    _licence,
    _markers,
    _libraries,
    _one_word,
)
