"""An agent's side of the hooks, with everything that it is told."""

import uuid

from benchmarks.stage import Conversation


def context_of(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


class Agent(Conversation):
    def prompt(self, text):
        return context_of(self.fire("UserPromptSubmit", prompt=text))

    def compact(self):
        return context_of(self.fire("SessionStart", source="compact"))

    def call(self, tool, given, output="text", failed=False, **fields):
        outcome = self.propose(tool, given, **fields)
        if failed:
            self.fire("PostToolUseFailure", **self.last_call, error=output)
        elif not outcome.stopped:
            responses = {"Read": {"type": "text", "file": {"content": output}}, "Grep": {"content": output}}
            self.fire("PostToolUse", **self.last_call, tool_response=responses.get(tool, {"stdout": output}))
        return outcome

    def read(self, path="src/app.py", output="text", **more):
        part = {key: more.pop(key) for key in ("offset", "limit") if key in more}
        return self.call("Read", {"file_path": path, **part}, output, **more)

    def run(self, command, output="text", **more):
        return self.call("Bash", {"command": command}, output, **more)

    def edit(self, path="src/clean.py", new="tidy", **more):
        return self.call("Edit", {"file_path": path, "old_string": "clean", "new_string": new}, **more)

    def idle(self, steps):
        for _ in range(steps):
            self.read(f"{uuid.uuid4()}.txt")
