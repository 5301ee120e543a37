"""Lines in the shapes that each host writes."""

import json
import uuid

REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected. "


def write(path, *parts):
    """Each part is a line, a list of lines, or text to be written as it is."""
    lines = [line for part in parts for line in (part if isinstance(part, list) else [part])]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines), "utf-8")
    return path


class Writer:
    def __init__(self, cwd, session="s1"):
        self.cwd, self.session = str(cwd), session


class Claude(Writer):
    def line(self, kind, content, **fields):
        common = {"sessionId": self.session, "cwd": self.cwd, "isSidechain": False}
        return common | {"type": kind, "message": {"role": kind, "content": content}} | fields

    def prompt(self, text, **fields):
        return self.line("user", text, **{"promptSource": "typed"} | fields)

    def words(self, text, **fields):
        return self.line("assistant", [{"type": "text", "text": text}], **fields)

    def call(self, tool, given, output="", failed=False, result=None, **fields):
        use = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": tool, "input": given}
        answer = {"type": "tool_result", "tool_use_id": use["id"], "content": output, "is_error": failed}
        return [self.line("assistant", [use], **fields), self.line("user", [answer], **fields | (result or {}))]

    def shell(self, command, output="", **fields):
        return self.call("Bash", {"command": command}, output, **fields)

    def session_of(self, prompt, *commands):
        return [self.prompt(prompt), *(line for command in commands for line in self.shell(command))]


class Codex(Writer):
    def line(self, kind, **payload):
        return {"type": kind, "payload": payload}

    def header(self, **fields):
        return self.line("session_meta", **{"id": self.session, "session_id": self.session, "cwd": self.cwd} | fields)

    def item(self, kind, **fields):
        return self.line("event_msg", type="item_completed", item={"type": kind, "id": f"exec-{uuid.uuid4()}"} | fields)

    def prompt(self, text):
        return self.item("UserMessage", content=[{"type": "text", "text": text}])

    def ran(self, command, output="", **fields):
        common = {"command": ["/bin/bash", "-lc", command], "cwd": f"file://{self.cwd}", "exit_code": 0}
        return self.item("CommandExecution", **common | {"aggregated_output": output} | fields)

    def script(self, code, *items, output="Script completed\nWall time 0.1 seconds\nOutput:\n"):
        call_id, said = f"call_{uuid.uuid4().hex}", [{"type": "input_text", "text": output}]
        request = self.line("response_item", type="custom_tool_call", name="exec", call_id=call_id, input=code)
        return [
            request,
            *items,
            self.line("response_item", type="custom_tool_call_output", call_id=call_id, output=said),
        ]

    def direct(self, call_id, name, given, *items, output=""):
        request = self.line(
            "response_item", type="function_call", name=name, call_id=call_id, arguments=json.dumps(given)
        )
        return [
            request,
            *items,
            self.line("response_item", type="function_call_output", call_id=call_id, output=output),
        ]

    def session_of(self, prompt, *commands):
        scripts = [self.script(f"tools.exec_command({{cmd: {json.dumps(one)}}})", self.ran(one)) for one in commands]
        return [self.header(), self.prompt(prompt), *(line for script in scripts for line in script)]


class Pi(Writer):
    leaf = None

    def header(self):
        return {"type": "session", "version": 3, "id": self.session, "cwd": self.cwd}

    def entry(self, kind, **fields):
        parent, self.leaf = self.leaf, uuid.uuid4().hex[:8]
        return {"type": kind, "id": self.leaf, "parentId": parent} | fields

    def message(self, role, content, **fields):
        return self.entry("message", message={"role": role, "content": content} | fields)

    def prompt(self, text):
        return self.message("user", [{"type": "text", "text": text}])

    def call(self, tool, given, output="", **result):
        return [
            self.message("assistant", [{"type": "toolCall", "id": "call_0", "name": tool, "arguments": given}]),
            self.message(
                "toolResult", [{"type": "text", "text": output}], toolCallId="call_0", **result or {"durationMs": 1}
            ),
        ]

    def session_of(self, prompt, *commands):
        start = [self.header(), self.prompt(prompt)]
        return start + [line for command in commands for line in self.call("bash", {"command": command})]
