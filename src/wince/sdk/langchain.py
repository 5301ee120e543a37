"""Wince as middleware of a LangChain agent."""

import asyncio
import os
import uuid
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, NotRequired

from wince.events import Decision
from wince.gates import scope_tool
from wince.sdk.conversations import (
    Conversations,
    Said,
    acknowledge_scope,
    begin_turn,
    key_for,
    missing_extra,
    refusal,
    running_for,
)
from wince.sdk.session import Session, ToolKind, wince_show

try:
    from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse, ToolCallRequest
    from langchain.agents.middleware.types import PrivateStateAttr
    from langchain.chat_models import BaseChatModel, init_chat_model
    from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolCall, ToolMessage
    from langchain_core.tools import StructuredTool, tool
    from langgraph.errors import GraphBubbleUp
    from langgraph.runtime import Runtime
    from langgraph.types import Command, interrupt
except ImportError as error:
    raise missing_extra("LangChain", "langchain", error) from error

_Result = ToolMessage | Command[Any]


class _State(AgentState[Any]):
    wince_session: NotRequired[Annotated[str, PrivateStateAttr]]
    wince_reminders: NotRequired[Annotated[dict[str, str], PrivateStateAttr]]
    """By the id of the prompt that each follows."""
    wince_verdicts: NotRequired[Annotated[dict[str, list[Any]], PrivateStateAttr]]
    """A node runs again after an interrupt. Judged anew, a call might pass, and the person's refusal go unread."""


class Wince(AgentMiddleware[_State, Any, Any]):
    state_schema = _State

    def __init__(
        self,
        *,
        project: str | os.PathLike[str] | None = None,
        kinds: Mapping[str, ToolKind] | None = None,
        level: str | None = None,
        small_model: BaseChatModel | str | None = None,
        can_ask: bool | None = None,
    ) -> None:
        """`can_ask` says whether the app answers interrupts. By default it does if the run has a `thread_id`."""
        self._conversations = Conversations(project, kinds, level)
        self._small_model = init_chat_model(small_model) if isinstance(small_model, str) else small_model
        self._can_ask = can_ask
        scope = scope_tool.definition()
        self._scope_tool = StructuredTool(
            name=scope["name"],
            description=scope["description"],
            args_schema=scope["parameters"],
            func=acknowledge_scope,
        )
        self.tools = [tool(wince_show), self._scope_tool]  # an app's own of the same name takes its place

    def _session(self, state: Mapping[str, Any]) -> Session:
        # A thread that was begun without Wince can be resumed with it.
        return self._conversations.session(state.get("wince_session") or str(state["messages"][0].id))

    def before_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        key, messages = state.get("wince_session") or key_for(uuid.uuid4().hex), state["messages"]
        reminder = begin_turn(self._conversations.session(key), [said for one in messages for said in _said_in(one)])
        reminders = {str(messages[-1].id): reminder} if reminder else {}
        return {"wince_session": key, "wince_reminders": state.get("wince_reminders", {}) | reminders}

    async def abefore_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        return await asyncio.to_thread(self.before_agent, state, runtime)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(self._lean(request))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        return await handler(await asyncio.to_thread(self._lean, request))

    def _lean(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        state: Mapping[str, Any] = request.state
        session, messages = self._session(state), list[AnyMessage]()
        results = [one for one in request.messages if isinstance(one, ToolMessage) and not _attachments(one)]
        stubs = session.collapse({one.tool_call_id: str(one.text) for one in results})
        for message in request.messages:
            stub = isinstance(message, ToolMessage) and stubs.get(message.tool_call_id)
            messages.append(message.model_copy(update={"content": stub}) if stub else message)
            if reminder := state.get("wince_reminders", {}).get(message.id):
                messages.append(HumanMessage(reminder))
        if self._small_model and session.step_is_routine():
            request = request.override(model=self._small_model)
        if not session.tools():
            request = request.override(tools=[one for one in request.tools if one is not self._scope_tool])
        return request.override(messages=messages)

    def after_model(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        reply = next((one for one in reversed(state["messages"]) if isinstance(one, AIMessage)), None)
        calls = reply.tool_calls if reply else []
        return {"wince_verdicts": {str(call["id"]): _judged(self._session(state), call) for call in calls}}

    async def aafter_model(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        return await asyncio.to_thread(self.after_model, state, runtime)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Result]) -> _Result:
        if stopped := self._gate(request):
            return stopped
        with self._running(request):
            result = handler(request)
        return self._shown(request, result)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Result]]
    ) -> _Result:
        if stopped := await asyncio.to_thread(self._gate, request):
            return stopped
        with self._running(request):
            result = await handler(request)
        return await asyncio.to_thread(self._shown, request, result)

    def _gate(self, request: ToolCallRequest) -> ToolMessage | None:
        session, call = self._session(request.state), request.tool_call
        judged = request.state.get("wince_verdicts", {}).get(str(call["id"]))
        is_unchanged = judged and judged[:2] == [call["name"], call["args"]]  # other middleware may edit a call
        *_, decision, reason = judged if is_unchanged else _judged(session, call)
        can_ask = self._can_ask
        if can_ask is None:
            can_ask = "thread_id" in request.runtime.config.get("configurable", {})
        if decision == Decision.ASK and can_ask:
            if (answer := _ask(call, reason)).get("type") == "approve":
                return None
            session.refused(str(call["id"]), comment := answer.get("message") or "")
            text = f"The user turned this call down. {comment}".strip()
        elif decision in (Decision.ASK, Decision.DENY):
            text = refusal(decision, reason)
        else:
            return None
        return ToolMessage(text, name=call["name"], tool_call_id=call["id"], status="error")

    @contextmanager
    def _running(self, request: ToolCallRequest) -> Iterator[None]:
        session, call = self._session(request.state), request.tool_call
        try:
            with running_for(session):
                yield
        except GraphBubbleUp:
            raise
        except Exception as error:
            session.finished(str(call["id"]), call["name"], call["args"], str(error), failed=True)
            raise

    def _shown(self, request: ToolCallRequest, result: _Result) -> _Result:
        session, call = self._session(request.state), request.tool_call
        if not isinstance(result, ToolMessage):
            session.finished(str(call["id"]), call["name"], call["args"], "")
            return result
        text, attached = str(result.text), _attachments(result)
        shown = session.finished(str(call["id"]), call["name"], call["args"], text, result.status == "error")
        content = [{"type": "text", "text": shown}, *attached] if attached else shown
        return result if shown == text else result.model_copy(update={"content": content})


def _judged(session: Session, call: ToolCall) -> list[Any]:
    verdict = session.check(str(call["id"]), call["name"], call["args"])
    return [call["name"], call["args"], verdict.decision.value, verdict.reason]


def _ask(call: ToolCall, reason: str) -> Mapping[str, Any]:
    """In the form of `HumanInTheLoopMiddleware`, which apps can already show. Any other answer is a refusal."""
    action = {"name": call["name"], "args": call["args"], "description": f"Wince: {reason}"}
    review = {"action_name": call["name"], "allowed_decisions": ["approve", "reject"]}
    match interrupt({"action_requests": [action], "review_configs": [review]}):
        case {"decisions": [dict(decision)]} | dict(decision):
            return decision
    return {}


def _said_in(message: AnyMessage) -> list[Said]:
    if not isinstance(message, HumanMessage):
        return [] if message.type == "system" else [Said(False, str(message.text) if message.type == "ai" else "")]
    # Summaries and notifications come in the user's role.
    return [] if "lc_source" in message.additional_kwargs else [Said(True, str(message.text))]


def _attachments(message: ToolMessage) -> list[dict[Any, Any]]:
    blocks = [] if isinstance(message.content, str) else message.content
    return [block for block in blocks if isinstance(block, dict) and block.get("type") != "text"]
