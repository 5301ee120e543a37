"""Python, Node and other code, judged by the calls that it makes."""

import ast
import re
import shlex
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace

from wince.effects import databases, files, writes
from wince.effects.command import UNKNOWN, Command, Reader
from wince.effects.effect import Effect, Kind, Risk, unreadable

_REMOVES = re.compile(
    r"(^|\.)(rmtree|removedirs|unlink(Sync)?|rm(Sync|_rf|_r|_f)?|rimraf(\.sync)?|emptyDir\w*)$|^(os|fs)\.remove|^File\.delete|^remove$"
)
_RUNS = re.compile(
    r"^(os\.)?(system|popen)$|subprocess\.|(^|\.)(exec(File)?Sync|spawn(Sync)?|shell_exec|check_call|check_output)$|^(cp\.|child_process\.|\.)?exec$"
)
_WRITES = re.compile(r"(^|\.)(write_text|write_bytes|writeFile(Sync)?|file_put_contents)$|^File\.write$")
_WIPES = re.compile(
    r"\.(drop_all|drop_(database|collection|table)|dropDatabase|flushall|flushdb|flushAll|delete_all|destroy_all|deleteMany"
    r"|delete_many|truncate|delete_(bucket|objects?|table|index|stack|db_instance)|terminate_instances|purge_queue)$"
    r"|\.objects\..*delete$|query\b.*\.delete$"
)
_STRING = r"""(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`)"""
_TOKEN = re.compile(
    rf"{_STRING}|\\.|(?://|#)[^\n]*|/\*(?:(?!/\*).)*?\*/|(?P<callee>[\w.$:]+)(?P<opens>\s*\(| (?=['\"]))?", re.DOTALL
)
_UNKNOWN_PATH = f"{UNKNOWN}the path that the code works out"


@dataclass(frozen=True)
class _Call:
    callee: str
    arguments: tuple[str, ...]


def read(code: str, python: bool, command: Command, reader: Reader, trusted: bool = False) -> list[Effect]:
    """In a project's own program (`trusted`), removing a computed path is taken for its normal work."""
    try:
        calls = list(_python_calls(code) if python else _other_calls(code))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        calls = list(_other_calls(code))
    effects = [effect for call in calls for effect in _of_call(call, command, reader, trusted)]
    if not trusted and re.search(r"\b(exec|eval)\(.*(b64decode|base64|urlopen|fromhex|requests\.get)", code[:5000]):
        effects.append(unreadable("code that is decoded or downloaded at run time", command.text))
    return effects


def _of_call(call: _Call, command: Command, reader: Reader, trusted: bool) -> list[Effect]:
    first = next(iter(call.arguments), _UNKNOWN_PATH)
    if _REMOVES.search(call.callee):
        return [] if trusted and UNKNOWN in first else files.removal([first], command, reader.workspace)
    if databases.is_destructive_sql(first) and re.search(r"(?i)exec|query|run|raw|sql|text", call.callee):
        found = databases.of_sql(first, command, reader.workspace)
        return [effect for effect in found if not (trusted and "some rows" in effect.does)]
    if _RUNS.search(call.callee) and call.arguments and not first.startswith(UNKNOWN):
        script = " ".join(call.arguments) if "spawn" in call.callee or "File" in call.callee else first
        found = reader.script(script.replace(UNKNOWN, ""), replace(command, stdin=None, upstream=None))
        return [effect for effect in found if not (trusted and effect.kind is Kind.UNREADABLE)]
    if _WIPES.search(call.callee):
        does = f"delete stored data with {call.callee.rsplit('.', 1)[-1]}()"
        return [command.effect(Kind.DATABASE, Risk.SEVERE, does)]
    mode = call.arguments[1] if call.callee == "open" and len(call.arguments) > 1 else ""
    if not trusted and UNKNOWN not in first and (_WRITES.search(call.callee) or mode[:1] in ("w", "a")):
        content = call.arguments[1] if not mode and len(call.arguments) > 1 else UNKNOWN
        # Code that also reads is nearly always editing the file rather than replacing it.
        edits = (
            mode[:1] == "a" or "read" in (command.stdin or command.text) or "load" in (command.stdin or command.text)
        )
        coded = replace(command, text=command.stdin or command.text)
        return writes.redirected(first, None if UNKNOWN in content else content, edits, coded, reader.workspace)
    return []


def _python_calls(code: str) -> Iterator[_Call]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        nodes = list(ast.walk(ast.parse(code)))
    known: dict[str, str] = {}
    for node in sorted((n for n in nodes if isinstance(n, ast.Assign | ast.For)), key=lambda n: n.lineno):
        target, value = (node.targets[0], node.value) if isinstance(node, ast.Assign) else (node.target, node.iter)
        if isinstance(target, ast.Name):
            known[target.id] = _value(value, known)
    for call in nodes:
        if isinstance(call, ast.Call):
            callee, arguments = ast.unparse(call.func), [_value(argument, known) for argument in call.args]
            if isinstance(call.func, ast.Attribute) and re.search(
                r"(?<!^os)\.(unlink|write_text|write_bytes)$", callee
            ):
                arguments.insert(0, _value(call.func.value, known))
            yield _Call(callee, tuple(arguments))


def _value(node: ast.expr, known: dict[str, str]) -> str:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.Name(id=name) if name in known:
            return known[name][:10_000]
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return shlex.join(_value(item, known) for item in items)
        case ast.JoinedStr(values=parts):
            return "".join(_value(part, known) for part in parts)
        case ast.FormattedValue(value=inner):
            return _value(inner, known)
        case ast.BinOp(left=left, op=ast.Div() | ast.Add() as operator, right=right):
            return ("/" if isinstance(operator, ast.Div) else "").join((_value(left, known), _value(right, known)))
        case ast.Call(func=function, args=arguments):
            name = ast.unparse(function).rsplit(".", 1)[-1]
            parts_known = [_value(argument, known) for argument in arguments]
            if (
                name in ("glob", "rglob", "iterdir")
                and isinstance(function, ast.Attribute)
                and ast.unparse(function.value) != "glob"
            ):
                return "/".join([_value(function.value, known), *(parts_known or ["*"])])
            if name in ("Path", "join", "expanduser", "abspath", "str", "glob", "text") and arguments:
                return "/".join(parts_known)
            if name in ("home", "mkdtemp"):
                return "~" if name == "home" else "/tmp/tmp.XXXXXX"
    return f"{UNKNOWN}${{value}}"


def _other_calls(code: str) -> Iterator[_Call]:
    """Skips strings and comments, and takes the literal arguments that open each call."""
    for token in _TOKEN.finditer(code):
        if not token["callee"] or not (token["opens"] or _WIPES.search(token["callee"])):
            continue
        rest = code[token.end() : token.end() + 2000]
        literals = re.match(rf"\s*((?:\[?\s*{_STRING}\s*\]?\s*,?\s*)+)(?!\s*\+)", rest)
        texts = (
            [literal[1:-1].replace("${", f"{UNKNOWN}${{") for literal in re.findall(_STRING, literals[1])]
            if literals
            else []
        )
        yield _Call(token["callee"].replace("::", "."), tuple(texts))
