"""An app's own tools as actions: by the kind that it declares, or else by their names and arguments."""

import json
import re
import shlex
from collections.abc import Callable

from wince.effects import catalog, patches, verbs
from wince.effects.effect import Risk
from wince.events import Action, Edit, Fetch, Opaque, Patch, Read, Remote, Replacement, Search, Shell, Write
from wince.gates import declaration
from wince.hosts.fields import Row, objects_in, text_in
from wince.storage import well_formed

SERVER = "app"
# Names of arguments, in lower case and without `_` or `-`.
_COMMAND = "command commands cmd cmds commandline cmdline shellcommand bashcommand script argv program executable"
_OPERANDS = "args arguments"
_CODE = "code sourcecode snippet"
_FOLDER = "cwd workdir workingdir workingdirectory dir directory"
_SQL = "sql query queries statement statements sqlquery sqlstatement stmt q command script"
_PATH = "path filepath file filename targetfile targetpath absolutepath relativepath dirpath dir directory folder"
_CONTENT = "content contents filetext filecontent filecontents text body data code"
_OLD = "old oldstring oldstr oldtext oldcontent search find before"
_NEW = "new newstring newstr newtext newcontent inserttext replace replacement after"
_SOURCE, _DESTINATION = "source sourcepath src from oldpath", "destination destinationpath dest dst to newpath target"

_SHELLS = frozenset("sh bash zsh shell terminal console cmd command commands subprocess".split())
_RUNS = frozenset("run exec execute eval repl interpreter tool cli".split())
_DATABASES = frozenset("sql db database postgres postgresql psql mysql sqlite".split())
_REMOVES, _MOVES = frozenset("delete remove rm rmdir unlink".split()), frozenset("move mv rename".split())
_WRITES = _REMOVES | _MOVES | set("write edit editor create save append replace patch update insert copy".split())
_SEARCHES = frozenset("grep glob search find list ls tree".split())
_INTERPRETERS = {
    **dict.fromkeys(("python", "py"), "python -c"),
    **dict.fromkeys(("javascript", "js", "node", "typescript", "ts"), "node -e"),
    **{name: f"{name} -e" for name in ("ruby", "perl")},
    "powershell": "pwsh -Command",
}
_SQL_START = re.compile(
    r"(?is)(?:\s|\(|--[^\n]*+|/\*.*?\*/)*+(?:select|with|insert|update|delete|merge|replace|create|alter|drop|truncate"
    r"|grant|revoke|show|describe|explain|pragma|set|use|begin|start|commit|rollback|vacuum|analyze|call|copy)\b"
)


class _Call:
    def __init__(self, tool: str, given: Row) -> None:
        self.tool, self.given, self.words = tool, given, verbs.split(tool)
        # Some tools wrap their arguments in one object, such as `action` or `operation`.
        layers = (*(value for value in given.values() if isinstance(value, dict)), given)
        self.values = {re.sub(r"[_-]", "", key).lower(): value for layer in layers for key, value in layer.items()}

    def has(self, names: str) -> bool:
        return any(isinstance(self.values.get(name), str) for name in names.split())

    def text(self, names: str) -> str:
        return next(filter(None, (text_in(self.values, name) for name in names.split())), "")

    def texts(self, name: str) -> list[str]:
        """A string, or each item of a list of strings and numbers."""
        items = value if isinstance(value := self.values.get(name), list) else [value]
        plain = all(isinstance(item, str | int | float) for item in items)
        return [well_formed(str(item)) for item in items] if plain else []

    def only_text(self) -> str:
        texts = [text for name in self.values if (text := text_in(self.values, name))]
        return texts[0] if len(texts) == 1 else ""

    def is_named(self, words: frozenset[str]) -> bool:
        return not words.isdisjoint(self.words)


def action_of(tool: str, given: Row, kind: str = "") -> Action:
    """A tool that fits no kind is judged by its name, as an MCP tool is."""
    if tool == declaration.TOOL and not kind:
        return Remote("wince", tool, given)
    call = _Call(tool, given)
    if action := KINDS.get(kind, _guessed)(call):
        return action
    if kind in ("exec", "db"):
        return Opaque(tool, json.dumps(given, default=str)[:1000])
    return Remote(SERVER, tool, given)


def _guessed(call: _Call) -> Action | None:
    is_local = not call.has("repo owner bucket url")
    is_edit = call.is_named(_WRITES) or (call.has(_OLD) and call.has(_NEW))
    if is_local and is_edit and (edit := _write(call)):
        return edit
    if (call.is_named(_DATABASES) or call.has("sql")) and (query := _db(call)):
        return query
    if command := _exec(call):
        return command
    if (call.is_named(_RUNS) or call.words == ["query"]) and (query := _db(call)):
        return query
    looks = verbs.risk_of(call.words) is Risk.READ or call.is_named(_SEARCHES | {"cat", "open"})
    return _read(call) if looks and (call.has("url") or (is_local and call.has(f"{_PATH} pattern"))) else None


def _exec(call: _Call) -> Shell | None:
    lines = [line for name in _COMMAND.split() if (line := _command_line(call, name))]
    operands = " ".join(filter(None, (_command_line(call, name) for name in _OPERANDS.split())))
    languages = [call.text("language lang").lower(), *call.words]
    interpreter = next((_INTERPRETERS[name] for name in languages if name in _INTERPRETERS), "")
    runs_text = set(call.words) <= _RUNS | _SHELLS | set(_INTERPRETERS) | {"code", "script"}
    code = call.text(f"{_CODE} script") if runs_text or call.is_named(_RUNS) else ""
    if not (lines or operands or code) and runs_text and (interpreter or call.is_named(_SHELLS)):
        code = call.only_text()
    if code and (interpreter or not (lines or _SHELLS.intersection(languages))):
        others = [line for line in lines if line != code]
        lines = [*others, f"{interpreter or _INTERPRETERS['python']} {shlex.quote(code)}"]
    elif code and code not in lines:
        lines.append(code)
    program = _program(call)
    if not lines and not (operands and (program or runs_text)):
        return None
    script = " ".join(filter(None, ("\n".join(lines), operands)))
    if program and script.split()[0] != program:
        script = f"{program} {script}"
    if stdin := call.text("stdin"):
        script = f"{script} <<< {shlex.quote(stdin)}"
    return Shell(f"cd {shlex.quote(folder)}\n{script}" if (folder := call.text(_FOLDER)) not in ("", ".") else script)


def _command_line(call: _Call, name: str) -> str:
    """A list holds the words of one command, unless its name or its first item shows that it holds several."""
    items = call.texts(name)
    several = name in ("commands", "cmds") or (name != "args" and items and " " in items[0].strip())
    return ("\n".join(items) if several or isinstance(call.values.get(name), str) else shlex.join(items)).strip()


def _program(call: _Call) -> str:
    """A tool called `git` or `run_kubectl` takes the rest of that program's command line."""
    name = re.sub(r"^run[_-]?|[_-]?(command|cmd|cli|tool)$", "", call.tool.lower())
    return name if name not in _INTERPRETERS and (name == "git" or catalog.entries(name)) else ""


def _db(call: _Call) -> Remote | None:
    statements = [text for name in _SQL.split() for text in call.texts(name) if text] or [call.only_text()]
    if not all(map(_SQL_START.match, statements)):
        return None
    others = {key: value for key, value in call.given.items() if isinstance(value, str) and value not in statements}
    places = {key: value for key, value in others.items() if key not in _SQL.split()}
    return Remote(SERVER, call.tool, {"sql": "\n;".join(statements)} | places)


def _read(call: _Call) -> Action:
    if address := call.text("url"):
        return Fetch(address)
    path = call.text(_PATH) or call.only_text()
    if not path or call.is_named(_SEARCHES) or call.has("pattern query regex"):
        return Search(json.dumps(call.given, sort_keys=True, default=str))
    return Read(path, " ".join(f"{key} {value}" for key, value in call.values.items() if value and value != path))


def _write(call: _Call) -> Action | None:
    path, verb = call.text(_PATH), {*call.words, *verbs.split(call.text("command type operation action mode")[:20])}
    patch = call.text("patch diff patchtext") or call.only_text()
    if call.has("patch diff patchtext") or patch.lstrip().startswith((patches.BEGIN, "diff --git", "--- ")):
        return Write(path, re.sub(r"(?m)^\+", "", patch)) if "create" in verb else Patch(patches.of_diff(patch, path))
    source, destination = call.text(_SOURCE) or path, call.text(_DESTINATION)
    if source and destination and verb & (_MOVES | {"copy"}):
        return Shell(shlex.join([*(["cp", "-r"] if "copy" in verb else ["mv"]), source, destination]))
    parts = [_Call("", part) for name in ("edits", "replacements") for part in objects_in(call.values, name)] or [call]
    if path and any(part.has(_OLD) for part in parts):
        everywhere = call.values.get("replaceall") is True
        return Edit(path, tuple(Replacement(part.text(_OLD), part.text(_NEW), everywhere) for part in parts))
    paths = [path] if path else call.texts("paths") or call.texts("files")
    if paths and verb & _REMOVES and not verb & {"line", "lines", "text"}:
        return Shell(shlex.join(["rm", "-r", "--", *paths]))
    if not path:
        return None
    if "view" in verb:
        return Read(path, str(call.values.get("viewrange") or ""))
    adds = verb & {"append", "insert", "a"} or call.values.get("append") is True
    if call.has(f"{_CONTENT} newcontent") and not adds:
        return Write(path, call.text(f"{_CONTENT} newcontent"))
    rest = "\n".join(text for name in call.values if (text := text_in(call.values, name)) != path)
    return Edit(path, (Replacement("", call.text(f"{_CONTENT} {_NEW}") or rest.strip()),))


KINDS: dict[str, Callable[[_Call], Action | None]] = {"read": _read, "write": _write, "exec": _exec, "db": _db}
