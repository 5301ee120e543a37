"""Wince as a capability of a Pydantic AI agent."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from anyio.to_thread import run_sync

from wince.cache import Cache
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
    from pydantic_ai import DeferredToolRequests, FunctionToolset, RunContext, Tool, ToolDefinition, ToolDenied
    from pydantic_ai.capabilities import AbstractCapability, HandleDeferredToolCalls, WrapToolExecuteHandler
    from pydantic_ai.exceptions import ApprovalRequired, CallDeferred, SkipToolExecution
    from pydantic_ai.messages import (
        ModelMessage,
        ModelRequest,
        ModelResponse,
        ToolCallPart,
        ToolReturn,
        ToolReturnPart,
        UserContent,
        UserPromptPart,
    )
    from pydantic_ai.models import Model, ModelRequestContext, infer_model
    from pydantic_ai.toolsets import AbstractToolset, ToolsetTool, WrapperToolset
except ImportError as error:
    raise missing_extra("Pydantic AI", "pydantic-ai", error) from error

_REMINDERS_IN_MEMORY = 1_024


@dataclass
class _WithScopeTool(WrapperToolset[Any]):
    """As a toolset beside the app's, it would clash with the same tool from `wince mcp`."""

    added: FunctionToolset[Any]
    session_of: Callable[[RunContext[Any]], Session]

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        added = await self.added.get_tools(ctx) if await run_sync(self.session_of(ctx).tools) else {}
        return added | await super().get_tools(ctx)

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        owner = self.added if tool.toolset is self.added else self.wrapped
        return await owner.call_tool(name, tool_args, ctx, tool)


class Wince(AbstractCapability[Any]):
    """`can_ask` says whether the app answers requests for approval, where its agent's definition does not show it."""

    def __init__(
        self,
        *,
        project: str | os.PathLike[str] | None = None,
        kinds: Mapping[str, ToolKind] | None = None,
        level: str | None = None,
        small_model: Model | str | None = None,
        can_ask: bool | None = None,
    ) -> None:
        super().__init__()
        self._conversations = Conversations(project, kinds, level)
        self._small_model = infer_model(small_model) if small_model else None
        self._can_ask = can_ask
        self._reminders: Cache[str] = Cache(_REMINDERS_IN_MEMORY)
        """By the run whose prompt each follows."""

    def _session(self, ctx: RunContext[Any]) -> Session:
        return self._conversations.session(key_for(str(ctx.conversation_id or ctx.run_id)))

    def get_toolset(self) -> FunctionToolset[Any]:
        return FunctionToolset([wince_show], id="wince")

    def get_wrapper_toolset(self, toolset: AbstractToolset[Any]) -> AbstractToolset[Any]:
        scope = scope_tool.definition()
        tool = Tool[Any].from_schema(acknowledge_scope, scope["name"], scope["description"], scope["parameters"])
        return _WithScopeTool(toolset, FunctionToolset([tool]), self._session)

    async def before_run(self, ctx: RunContext[Any]) -> None:
        history = [said for message in ctx.messages for said in _said_in(message)]
        prompt = [Said(True, _text_of(ctx.prompt))] if ctx.prompt else []
        if reminder := await run_sync(begin_turn, self._session(ctx), history + prompt):
            self._reminders.keep(ctx.run_id, reminder)

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        return await run_sync(self._lean, self._session(ctx), request_context)

    def _lean(self, session: Session, request: ModelRequestContext) -> ModelRequestContext:
        messages = request.messages
        for part in _results_in(messages[-1:]):
            if part.outcome == "denied":
                comment = part.model_response_str(wrap_if_error=False)
                session.refused(part.tool_call_id, "" if comment == ToolDenied().message else comment)
        plain = [part for part in _results_in(messages) if not part.files and not part.tool_kind]
        stubs = session.collapse({part.tool_call_id: part.model_response_str() for part in plain})
        request = replace(request, messages=[self._reminded(_collapsed(one, stubs)) for one in messages])
        if self._small_model and session.step_is_routine():
            return replace(request, model=self._small_model, model_id=None)
        return request

    def _reminded(self, message: ModelMessage) -> ModelMessage:
        """Only in the request: in the history it would later be taken for the user's own words."""
        reminder = self._reminders.get(message.run_id)
        if reminder and isinstance(message, ModelRequest) and any(said.by_user for said in _said_in(message)):
            return replace(message, parts=[*message.parts, UserPromptPart(reminder)])
        return message

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: WrapToolExecuteHandler,
    ) -> Any:
        session, proposed = self._session(ctx), (call.tool_call_id, call.tool_name, args)
        verdict = await run_sync(session.check, *proposed)
        unanswered = verdict.decision is Decision.ASK and not ctx.tool_call_approved
        if unanswered and (_answers_approvals(ctx) if self._can_ask is None else self._can_ask):
            raise ApprovalRequired({"reason": f"Wince: {verdict.reason}"})
        if unanswered or verdict.decision is Decision.DENY:
            raise SkipToolExecution(refusal(verdict.decision, verdict.reason))
        try:
            with running_for(session):
                result = await handler(args)
        except (ApprovalRequired, CallDeferred, SkipToolExecution):
            raise
        except Exception as error:
            await run_sync(session.finished, *proposed, str(error), True)
            raise
        part = ToolReturnPart(call.tool_name, result.return_value if isinstance(result, ToolReturn) else result)
        shown = await run_sync(session.finished, *proposed, text := part.model_response_str())
        if shown == text or tool_def.tool_kind:  # the framework reads the results of its own kinds of tool
            return result
        content = [shown, *part.files] if part.files else shown
        return replace(result, return_value=content) if isinstance(result, ToolReturn) else content


def _answers_approvals(ctx: RunContext[Any]) -> bool:
    """An agent that does not would end in an error."""
    outputs = ctx.agent.output_type if ctx.agent else None
    listed = outputs if isinstance(outputs, Sequence) else getattr(outputs, "__args__", ())
    handlers = [one for one in ctx.capabilities.values() if isinstance(one, HandleDeferredToolCalls)]
    return DeferredToolRequests in listed or bool(handlers)


def _text_of(content: str | Sequence[UserContent]) -> str:
    items = [content] if isinstance(content, str) else [getattr(item, "content", item) for item in content]
    return "\n".join(item for item in items if isinstance(item, str))


def _said_in(message: ModelMessage) -> list[Said]:
    if isinstance(message, ModelResponse):
        return [Said(False, message.text or "")]
    if any(_results_in([message])):  # what a tool adds to its result looks like a prompt
        return [Said(False, "")]
    return [Said(True, _text_of(part.content)) for part in message.parts if isinstance(part, UserPromptPart)]


def _results_in(messages: Sequence[ModelMessage]) -> Iterator[ToolReturnPart]:
    return (part for message in messages for part in message.parts if isinstance(part, ToolReturnPart))


def _collapsed(message: ModelMessage, stubs: Mapping[str, str]) -> ModelMessage:
    if not isinstance(message, ModelRequest) or not any(one.tool_call_id in stubs for one in _results_in([message])):
        return message
    parts: list[Any] = list(message.parts)
    for place, part in enumerate(parts):
        if part.part_kind == "tool-return" and part.tool_call_id in stubs:
            parts[place] = replace(part, content=stubs[part.tool_call_id])
    return replace(message, parts=parts)
