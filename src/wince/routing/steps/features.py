"""The signs by which the next step is foreseen. Each is a name that is present or not."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from wince.events import CallFinished, Edit, Read, Search, Shell, Write
from wince.routing.assent import Assent, assent_in
from wince.routing.steps.kinds import ROUTINE, StepKind, kind_of, went_wrong

_LOOKS_BACK = 12
_READ_OF_OUTPUT = 300
"""All that the recorded sessions keep of a result."""
_LOOKING = (StepKind.READ, StepKind.SEARCH, StepKind.LIST)
_CHANGING = (StepKind.ONE_LINE_EDIT, StepKind.EDIT, StepKind.WRITE)
_PROMPT_SIGNS = {
    "question": r"\?",
    "inquiry": r"\b(?:why|how|where|what|explain|investigate|look|find|check)\b",
    "review": r"\breview",
    "git": r"\b(?:commit|push|rebase|merge|pr)\b",
    "change": r"\b(?:add|implement|update|change|remove|rename|refactor)\b",
    "fault": r"\b(?:fix|fail\w*|error|bug|broken)\b",
    "tests": r"\b(?:tests?|lint)\b",
    "plan": r"\bplan\b",
    "command": r"^/",
}
_RESULT_SIGNS = {
    "empty": r"\A\s*\Z|\ANo (?:matches|files) found|\A\(no output\)",
    "paths": r"\A(?:Found \d+ files?\n)?[\w./-]+\.\w+(?:\n|\Z)",
    "lines": r"(?m)^(?:[\w./-]+:)?\d+:",
    "context": r"(?m)^(?:[\w./-]+-)?\d+-",
    "diff": r"(?m)^diff --git",
    "spilled": r"Output too large",
    "imports": r"\bimport\b",
}
_IMPORT = re.compile(r'import|^\s*"[\w./-]+"$', re.MULTILINE)
_DEFINITION = re.compile(r"\b(?:func|def|class|type|function)\b")


def features_of(prompt: str, calls: Sequence[CallFinished]) -> set[str]:
    """`calls` are those since the prompt, oldest first."""
    recent = list(reversed(calls[-_LOOKS_BACK:]))
    kinds = [kind_of(call.action) for call in recent]
    last, before, earlier = [*map(str, kinds), "prompt", "none", "none"][:3]
    stage = "start" if not calls else "early" if len(calls) < 4 else "late"
    found = {"bias", f"last={last}", f"last={last},{before}", f"before={before}", f"earlier={earlier}"}
    found |= {f"calls={_scale(len(calls))}", f"last={last},{stage}"}
    found |= {f"prompt={sign},{stage}" for sign in _prompt_signs(prompt)}
    if not calls:
        return found
    looking = next((place for place, kind in enumerate(kinds) if kind not in _LOOKING), len(kinds))
    alike = next((place for place, kind in enumerate(kinds) if kind != kinds[0]), len(kinds))
    since_change = next((_scale(place) for place, kind in enumerate(kinds) if kind in _CHANGING), "never")
    since_error = next((_scale(place) for place, call in enumerate(recent) if went_wrong(call)), "never")
    found |= {f"looking={_scale(looking)}", f"last={last},alike={_scale(alike)}", f"error={since_error}"}
    found |= {f"change={since_change}", f"last={last},changed={since_change != 'never'}"}
    found |= {f"routine={4 * sum(kind in ROUTINE for kind in kinds) // len(kinds)}"}
    found |= {f"recent={kind},{_scale(kinds.count(kind))}" for kind in kinds}
    found |= {f"last={last},{sign}" for sign in _call_signs(recent[0], recent[1:])}
    if len(recent) > 1:
        found |= {f"before={before},{sign}" for sign in _call_signs(recent[1], recent[2:])}
    return found


def _scale(count: int) -> int:
    return min(count.bit_length(), 7)


def _prompt_signs(prompt: str) -> Iterator[str]:
    opening = prompt[:500].lower()
    yield from (name for name, pattern in _PROMPT_SIGNS.items() if re.search(pattern, opening))
    yield f"size={_scale(len(prompt) // 40)}"
    if assent_in(prompt) is not Assent.NONE:
        yield "assent"


def _call_signs(call: CallFinished, earlier: Sequence[CallFinished]) -> Iterator[str]:
    output = call.output[:_READ_OF_OUTPUT]
    yield from (f"result={name}" for name, pattern in _RESULT_SIGNS.items() if re.search(pattern, output))
    yield f"result={_scale(len(output) // 70)}"
    match call.action:
        case Read(path, part):
            yield from _path_signs(path, earlier)
            lines = re.search(r"limit (\d{1,9})", part)
            yield f"part={_scale(int(lines[1]) // 12) if lines else bool(part)}"
        case Edit(path, replacements):
            yield from _path_signs(path, earlier)
            old, new = (sum(len(getattr(one, side)) for one in replacements) for side in ("old", "new"))
            yield from (f"size={_scale(new // 100)}", f"grows={new > old}")
            if any(_IMPORT.search(one.new[:300]) for one in replacements):
                yield "imports"
        case Write(path):
            yield from _path_signs(path, earlier)
        case Search(query) if _DEFINITION.search(query[:500]):
            yield "definition"
        case Shell(command):
            yield from (word for word in ("status", "diff", "log", "gh", "commit", "push") if word in command.split())


def _path_signs(path: str, earlier: Sequence[CallFinished]) -> Iterator[str]:
    name = PurePosixPath(path).name.lower()
    yield "file=" + ("test" if re.search(r"test|spec", name) else "prose" if name.endswith(".md") else "code")
    for place, call in enumerate(earlier):
        if getattr(call.action, "path", None) == path:
            yield f"same file as {'previous' if place == 0 else 'earlier'} {type(call.action).__name__}"
