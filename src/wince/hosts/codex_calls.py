"""The calls in a Codex rollout: as Codex recorded them afterwards, and as the model wrote them."""

import json
import re
import shlex
from typing import Any, NamedTuple
from urllib.parse import unquote

from wince.effects import patches
from wince.events import Action, Delegate, Fetch, Origin, Patch, Read, Remote, Shell, UserSpoke
from wince.hosts.calls import mcp_action
from wince.hosts.fields import Row, mapping_in, object_in, objects_in, text_in
from wince.storage import well_formed

SHELL, PATCH = "Bash", "apply_patch"
"""The names that Codex gives its hooks."""
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\$]|\\.|\$(?!\{))*+`"""
_SCRIPTED = re.compile(
    rf"""tools\.(?:apply_patch\(\s*(?P<patch>{_STRING})\s*\)"""
    rf"""|exec_command\(\s*\{{[^{{}}]{{0,500}}?["']?cmd["']?\s*:\s*(?P<command>{_STRING})\s*[,}}])""",
    re.DOTALL,
)
_REPLY = re.compile(r"<send_user_message_question_reply>\n([^\n]*)\n</send_user_message_question_reply>")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


class Call(NamedTuple):
    tool: str
    action: Action | None = None
    cwd: str = ""


def _shell(command: Any, cwd: str) -> Call:
    words = [str(word) for word in command] if isinstance(command, list) else ["sh", "-c", str(command or "")]
    words = [well_formed(word) for word in words]
    cwd = unquote(cwd.removeprefix("file://")) if cwd.startswith("file://") else cwd
    if len(words) == 2 and words[0] in patches.HANDLERS:
        return Call(PATCH, Patch(words[1]), cwd)
    scripted = len(words) >= 3 and words[0].endswith("sh") and words[-2] in ("-c", "-lc")
    return Call(SHELL, Shell(words[-1] if scripted else shlex.join(words)), cwd)


def _patch_of(changes: Row) -> Patch:
    lines = [patches.BEGIN]
    for path in changes:
        change = mapping_in(changes, path)
        verb, diff = text_in(change, "type").title(), text_in(change, "unified_diff")
        hunks = re.sub(r"\A--- .*\n\+\+\+ .*\n", "", diff).removesuffix("\n").split("\n")
        lines.append(f"*** {verb} File: {path}")
        if verb == "Add" and (content := text_in(change, "content")):
            lines += [f"+{line}" for line in content.removesuffix("\n").split("\n")]
        elif verb == "Add":
            lines += [line for line in hunks if line.startswith("+")]
        elif verb == "Update":
            lines += [patches.MOVE + moved] if (moved := text_in(change, "move_path")) else []
            lines += [line for line in hunks if not line.startswith("\\")]
    return Patch(well_formed("\n".join([*lines, patches.END])))


def recorded(item: Row) -> tuple[Call, str] | None:
    """The call that an item reports, and its output."""
    match item.get("type"):
        case "CommandExecution" if item.get("source") not in ("user_shell", "unified_exec_interaction"):
            return _shell(item.get("command"), text_in(item, "cwd")), text_in(item, "aggregated_output")
        case "FileChange":
            return Call(PATCH, _patch_of(mapping_in(item, "changes"))), text_in(item, "stdout") + text_in(
                item, "stderr"
            )
        case "McpToolCall":
            remote = Remote(text_in(item, "server"), text_in(item, "tool"), mapping_in(item, "arguments"))
            return Call(f"mcp__{remote.server}__{remote.name}", remote), text_in(mapping_in(item, "result"), "content")
        case "WebSearch":
            return Call("web_search", Fetch(text_in(item, "query"))), ""
    return None


def arguments_of(request: Row) -> Row:
    return (
        mapping_in(request, "action")
        or mapping_in(request, "arguments")
        or object_in(text_in(request, "arguments"))
        or {}
    )


def requested(request: Row) -> Call:
    """A direct call, as the model wrote it."""
    name, given, namespace = text_in(request, "name") or "shell", arguments_of(request), text_in(request, "namespace")
    match name:
        case "exec_command" | "shell" | "shell_command" | "container.exec":
            return _shell(given.get("cmd") or given.get("command"), text_in(given, "workdir"))
        case "apply_patch":
            return Call(PATCH, Patch(text_in(request, "input") or text_in(given, "input")))
        case "spawn_agent":
            return Call(name, Delegate(text_in(given, "task_name")))
        case "view_image":
            return Call(name, Read(text_in(given, "path")))
    name = f"{namespace.removesuffix('__')}__{name}" if namespace.startswith("mcp__") else name
    return Call(name, mcp_action(name, given))


def spoken(message: str, origin: Origin) -> list[UserSpoke]:
    """Answers to `request_user_input_async` come as a message that also holds the agent's own questions."""
    parts = _REPLY.split(message)
    typed = "\n".join(parts[::2]).strip() if len(parts) > 1 else message
    answers = [one for part in parts[1::2] for one in objects_in(object_in(f'{{"all": {part}}}') or {}, "all")]
    said = [UserSpoke(origin, text_in(one, "answer"), text_in(one, "question") or " ") for one in answers]
    return [UserSpoke(origin, typed), *said] if typed or len(parts) == 1 else said


def replies(asked: Row, response: Row, origin: Origin) -> list[UserSpoke]:
    """The user's answers to `request_user_input`."""
    answers, said = mapping_in(response, "answers"), []
    for question in objects_in(asked, "questions"):
        chosen = mapping_in(answers, text_in(question, "id")).get("answers")
        if isinstance(chosen, list) and (text := well_formed(". ".join(map(str, chosen)))):
            said.append(UserSpoke(origin, text, in_reply_to=text_in(question, "question") or " "))
    return [] if origin.agent else said


def scripted(script: str) -> list[Call]:
    """The commands and patches that a code mode script spells out. What it computes cannot be known."""
    return [
        Call(PATCH, Patch(_unquoted(found["patch"]))) if found["patch"] else _shell(_unquoted(found["command"]), "")
        for found in _SCRIPTED.finditer(script)
    ]


def _unquoted(literal: str) -> str:
    try:
        text = str(json.loads(literal))
    except ValueError:
        text = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), literal[1:-1], flags=re.DOTALL)
    return well_formed(text)
