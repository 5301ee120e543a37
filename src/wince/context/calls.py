"""What sort of work a call is, what it looks at, and what makes two calls the same."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from wince.effects.effect import Effect, Kind, Risk, listed, one_line
from wince.events import Action, Edit, Fetch, Origin, Patch, Read, Remote, Search, Shell, Write
from wince.guard.session import fingerprint
from wince.ledger.results import Work
from wince.ledger.store import storable_piece
from wince.redact import printable

SOURCE_WIDTH = 160
_LONGEST_LOOK, _MOST_PLACES = 1_000, 12
_FORCE = re.compile(r"(?<![\s;])[\s;]*+#?\s*+wince:force")
_TOKEN = re.compile(r"""\d?>&?\s*\S+|[|&;\n]+|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s|&;>'"\\])+""")
_SHOWS_FILES = frozenset("cat head tail sed nl bat wc cut jq".split())
_LOOKS = _SHOWS_FILES | frozenset("ls tree find fd grep egrep rg ag sort uniq diff echo pwd cd".split())
_GIT_LOOKS = frozenset("status diff log show blame grep ls-files branch".split())
_VOLATILE = re.compile(r"[$`<]|/(proc|sys)/|/dev/(?!null)|\btail\b.* -\w*[fF]|\s-(exec\w*|\w?min|\wtime)\b|--since")
_CHECKS = re.compile(
    r"^(run|check|build|compile|type.check)\b.*\b(tests?|lint\w*|\w*check\w*|build|types|code|project)\b"
)
_BOOKKEEPING = re.compile(r"(?i)todo|task(create|update|list|get)|plan|question|toolsearch")
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)


@dataclass(frozen=True)
class Call:
    work: Work
    source: str
    signature: str = ""
    text: str = ""
    """All that the agent wrote in it."""
    places: tuple[str, ...] = ()
    """The files and folders that it reads or edits, as absolute paths."""
    changes: bool = False


def label(text: str, width: int = SOURCE_WIDTH) -> str:
    return one_line(printable(storable_piece(text[: width * 4])), width)


def described(tool: str, action: Action | None, origin: Origin, effects: Sequence[Effect] | None) -> Call:
    """Without its effects, a command is taken to change things."""
    call = _described(tool, action, origin, effects)
    where = str(origin.cwd) if isinstance(action, Shell | Search) else call.places
    same = action.part if isinstance(action, Read) else _FORCE.sub("", call.text).strip()
    source = _FORCE.sub("", call.source[: SOURCE_WIDTH * 8]).replace(f"{origin.project}/", "")
    source = label(re.sub(rf"{re.escape(str(origin.project))}(?![\w.-])", ".", source))
    return replace(call, source=source, signature=fingerprint(tool, where, same))


def _located(name: str, folder: object, origin: Origin) -> str:
    return os.path.normpath(os.path.join(str(folder), f"{origin.home}{name[1:]}" if name[:2] == "~/" else name))


def _described(tool: str, action: Action | None, origin: Origin, effects: Sequence[Effect] | None) -> Call:
    def edit(names: Sequence[str], text: str) -> Call:
        places = tuple(_located(name, origin.cwd, origin) for name in names)
        return Call(Work.EDIT, listed(list(places)), text=f"{' '.join(names)}\n{text}", places=places, changes=True)

    changes = effects is None or any(effect.risk > Risk.READ or effect.paths for effect in effects)
    match action:
        case Read(path, part):
            place = _located(path, origin.cwd, origin)
            return Call(Work.READ, f"{place} ({part})" if part else place, text=path, places=(place,))
        case Edit(path, replacements):
            return edit([path], "\n".join(f"{one.old}\n{one.new}" for one in replacements))
        case Write(path, content):
            return edit([path], content)
        case Patch(text):
            return edit(_PATCHED.findall(text), text)
        case Search(query):
            return _search(tool, query, origin)
        case Fetch(address):
            return Call(Work.QUERY, address, text=address)
        case Remote(_, _, arguments):
            text = json.dumps(arguments, sort_keys=True, default=str, ensure_ascii=False).replace("\\n", " ")
            return Call(Work.CHANGE if changes else Work.QUERY, f"{tool} {text}", text=text, changes=changes)
        case Shell(command):
            return _command(command, effects or (), changes, origin)
    return Call(Work.OTHER, tool, changes=not _BOOKKEEPING.search(tool))


def _search(tool: str, query: str, origin: Origin) -> Call:
    try:
        given = dict(json.loads(query))
    except (ValueError, TypeError, RecursionError):
        return Call(Work.SEARCH, f"{tool} {query}", text=query, places=(str(origin.cwd),))
    operands = [str(given.pop(key, "")) for key in ("pattern", "path")]
    source = " ".join([tool, *operands, *(f"--{key.lstrip('-')}={value}" for key, value in given.items())])
    return Call(Work.SEARCH, source, text=source, places=(_located(operands[1], origin.cwd, origin),))


def _command(command: str, effects: Sequence[Effect], changes: bool, origin: Origin) -> Call:
    if edited := [str(path) for effect in effects if effect.kind is Kind.EDIT and effect.risk for path in effect.paths]:
        return Call(Work.EDIT, command, text=command, places=tuple(edited), changes=True)
    if any(effect.kind is Kind.BUILD and _CHECKS.search(effect.does) for effect in effects):
        return Call(Work.CHECK, command, text=command, changes=True)
    if changes:
        return Call(Work.CHANGE, command, text=command, changes=True)
    work, places = _look(_FORCE.sub("", command), origin)
    return Call(work, command, text=command, places=places)


def _look(command: str, origin: Origin) -> tuple[Work, tuple[str, ...]]:
    """For a command that changes nothing: whether its answer depends on files alone, and on which."""
    if len(command) > _LONGEST_LOOK or _VOLATILE.search(command):
        return Work.QUERY, ()
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(command):
        if token[0] in "|&;\n":
            parts.append([])
        elif not re.match(r"\d?>", token):
            parts[-1].append(token.strip("'\""))
    folder, places, only_files = str(origin.cwd), [], True
    for program, *arguments in filter(None, parts):
        operands = [word for word in arguments if not re.fullmatch(r"[-+].*|[\d,]*p?", word)]
        if program == "cd":
            folder = _located(operands[0], folder, origin) if operands else str(origin.home)
            continue
        if program == "git" and operands and operands[0] in _GIT_LOOKS:
            places.append(str(origin.project))
        elif program not in _LOOKS:
            return Work.QUERY, ()
        named = [_located(re.sub(r"[^/]*[*?[].*", "", word), folder, origin) for word in operands]
        if program in _SHOWS_FILES and not re.search(r"[*?[{]", " ".join(operands)):
            places += named
        else:
            only_files = False
            places += list(filter(os.path.exists, named)) or [folder]
    if not places or len(places) > _MOST_PLACES:
        return Work.QUERY, ()
    return Work.READ if only_files else Work.SEARCH, tuple(dict.fromkeys(places))
