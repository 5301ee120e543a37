"""The same small app in each framework, on a model that plays a script. A step is a call, or the agent's last words."""

import asyncio
import subprocess
import uuid
from dataclasses import dataclass, field
from pathlib import Path

import pydantic_ai as ai
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic_ai.models.function import FunctionModel

from wince.sdk import langchain, pydantic_ai


@dataclass
class Request:
    model: str
    texts: list[str]
    tools: dict[str, dict]
    """The schema of each that was offered."""


@dataclass
class App:
    project: Path
    awaited: bool
    asks: bool = True
    options: dict = field(default_factory=dict)
    own_tools: tuple = ()
    script: list = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)
    reason: str = ""
    """Of the ask at which the last run stopped."""

    @property
    def tools(self):
        def terminal(line: str) -> dict:
            """Runs a command."""
            variables = {"PATH": "/usr/bin:/bin", "HOME": str(self.project.parent)}
            done = subprocess.run(line, shell=True, cwd=self.project, env=variables, text=True, capture_output=True)
            return {"status": done.returncode, "stdout": done.stdout + done.stderr}

        def delegate(task: str, line: str) -> str:
            """Starts a subagent."""
            helper = type(self)(self.project, awaited=True, asks=False, options=self.options)
            return helper.run(task, sh(line)).seen[-1]

        return [terminal, delegate, *self.own_tools]

    @property
    def seen(self):
        return self.requests[-1].texts

    def step(self, model, texts, tools):
        self.requests.append(Request(model, texts, tools))
        return self.script.pop(0) if self.script else "Done."

    def run(self, prompt, *script):
        self.script = list(script)
        self.reason = self.go(prompt, None)
        return self

    def answer(self, approved, comment=None):
        """Each run has a new agent and adapter, as in another process."""
        self.reason = self.go(None, (approved, comment))
        return self


def sh(line):
    return "terminal", {"line": line}


class PydanticApp(App):
    result = None

    def model(self, name):
        def reply(messages, info):
            parts = [part for message in messages for part in message.parts if hasattr(part, "content")]
            tools = {one.name: one.parameters_json_schema for one in info.function_tools}
            step = self.step(name, [str(part.content) for part in parts], tools)
            return ai.ModelResponse([ai.TextPart(step) if isinstance(step, str) else ai.ToolCallPart(*step)])

        return FunctionModel(reply)

    def go(self, prompt, answer):
        guard = pydantic_ai.Wince(project=self.project, small_model=self.model("small"), **self.options)
        outputs = [str, ai.DeferredToolRequests] if self.asks else str
        agent = ai.Agent(self.model("large"), tools=self.tools, output_type=outputs, capabilities=[guard])
        given = {"message_history": self.result and self.result.all_messages()}
        if answer:
            said = answer[0] or (ai.ToolDenied(answer[1]) if answer[1] else False)
            approvals = {call.tool_call_id: said for call in self.result.output.approvals}
            given["deferred_tool_results"] = ai.DeferredToolResults(approvals=approvals)
        self.result = asyncio.run(agent.run(prompt, **given)) if self.awaited else agent.run_sync(prompt, **given)
        asked = getattr(self.result.output, "metadata", {})
        return "".join(one["reason"] for one in asked.values())

    @property
    def history(self):
        return str(self.result.all_messages())


class LangChainApp(App):
    saver = None
    messages = ()

    def model(self, name):
        app = self

        class Scripted(BaseChatModel):
            _llm_type = property(lambda self: "scripted")

            def bind_tools(self, tools, **_):
                described = [convert_to_openai_tool(one)["function"] for one in tools]
                return self.bind(offered={one["name"]: one["parameters"] for one in described})

            def _generate(self, messages, *_, offered, **__):
                step = app.step(name, [str(message.text) for message in messages if message.text], offered)
                calls = [] if isinstance(step, str) else [{"name": step[0], "args": step[1], "id": uuid.uuid4().hex}]
                return ChatResult(
                    generations=[ChatGeneration(message=AIMessage("" if calls else step, tool_calls=calls))]
                )

        return Scripted()

    def go(self, prompt, answer):
        self.saver = self.saver or (InMemorySaver() if self.asks else None)
        guard = langchain.Wince(project=self.project, small_model=self.model("small"), **self.options)
        agent = create_agent(self.model("large"), self.tools, middleware=[guard], checkpointer=self.saver)
        given = {"messages": [*(() if self.asks else self.messages), {"role": "user", "content": prompt}]}
        if answer:
            decision = {"type": "approve"} if answer[0] else {"type": "reject", "message": answer[1]}
            given = Command(resume={"decisions": [decision]})
        settings = {"configurable": {"thread_id": "1"}} if self.asks else {}
        state = asyncio.run(agent.ainvoke(given, settings)) if self.awaited else agent.invoke(given, settings)
        self.messages = state["messages"]
        return "".join(one.value["action_requests"][0]["description"] for one in state.get("__interrupt__", ()))

    @property
    def history(self):
        return str(self.messages)
