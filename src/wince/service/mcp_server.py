"""The decision tools, over MCP."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from wince import __version__
from wince.asking import Asker, error_type
from wince.decision.answers import Answer, NoulAnswer, Response, ScoreAnswer, headline
from wince.decision.questions import Choice, Noul, Question, QuestionError, Request, Score, options_from
from wince.models.hosted.providers import is_hosted
from wince.redact import printable, redact
from wince.storage import WinceError

Json = str | dict[str, Any] | list[Any]
_RECOVERY = {
    "invalid_request": "Correct that field and call again.",
    "request_too_large": "Send only the part of the state that matters.",
    "model_unavailable": "Decide without this tool, and tell the user to run `wince doctor`.",
}


class _Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")
    state: Json = Field(description="What the question is about: text, or any JSON. Shorter is better.")
    model: str | None = Field(None, description="Leave it out for the user's default.")

    def asked(self) -> Mapping[str, Any]:
        raise NotImplementedError


class _Judge(_Arguments):
    question: str = Field(description="A yes/no question.")
    criteria: dict[str, Json] | None = Field(None, description='What "true" and "false" mean.')

    def asked(self) -> Mapping[str, Question]:
        return {"answer": Noul(self.question, self.criteria)}


class _Decide(_Arguments):
    question: str
    options: dict[str, Json | None] | list[str] = Field(description="Names, or a map from name to description.")

    def asked(self) -> Mapping[str, Question]:
        return {"answer": Choice(self.question, options_from(self.options))}


class _Rate(_Arguments):
    question: str
    levels: list[Json] = Field(description="2 to 10 descriptions, from low to high.")

    def asked(self) -> Mapping[str, Question]:
        return {"answer": Score(self.question, self.levels)}


class _Ask(_Arguments):
    questions: dict[str, dict[str, Any]] = Field(
        description='By id: {"type": "noul" (yes/no) | "choice" | "score", "instructions": the question, "criteria": '
        "a map from option to description for a choice, or a list of levels from low to high for a score}."
    )

    def asked(self) -> Mapping[str, Any]:
        return self.questions


class _Result(BaseModel):
    model: str
    warnings: list[str]


class _Answer(_Result):
    confidence: float = Field(description="0 for a toss-up, 1 for certainty.")
    abstain: bool = Field(description="Too unsure to act on.")


class _Judged(_Answer):
    type: Literal["noul"]
    answer: bool
    probability: float = Field(description="That the answer is yes.")


class _Decided(_Answer):
    type: Literal["choice"]
    choice: str
    probabilities: dict[str, float]


class _Rated(_Answer):
    type: Literal["score"]
    score: float = Field(description="The expected level, counting from 0.")
    level: int = Field(description="The most probable level.")
    probabilities: dict[str, float]


class _Asked(_Result):
    answers: dict[str, Annotated[_Judged | _Decided | _Rated, Field(discriminator="type")]]


@dataclass(frozen=True)
class _Tool:
    description: str
    arguments: type[_Arguments]
    result: type[_Result]
    fields: Mapping[str, str]
    """The argument behind each of the protocol's fields, for error messages."""


_TOOLS = {
    "wince_judge": _Tool("Answer a yes/no question about a state, with a probability.", _Judge, _Judged, {}),
    "wince_decide": _Tool("Pick one option, with a probability for each.", _Decide, _Decided, {"criteria": "options"}),
    "wince_rate": _Tool("Place a state on a rubric, with the distribution.", _Rate, _Rated, {"criteria": "levels"}),
    "wince_ask": _Tool("Answer several typed questions about one state.", _Ask, _Asked, {}),
}


def _structured(answer: Answer) -> dict[str, Any]:
    fields = answer.to_wire() | {"confidence": answer.confidence, "abstain": answer.abstains}
    if isinstance(answer, NoulAnswer):
        fields |= {"answer": bool(answer), "probability": answer.probability}
    elif isinstance(answer, ScoreAnswer):
        fields |= {"level": answer.level}
    return fields | {"model": answer.model, "warnings": answer.warnings}


def _success(tool: _Tool, response: Response) -> types.CallToolResult:
    fields: dict[str, Any]
    if tool.result is _Asked:
        answers = {name: _structured(answer) | {"warnings": ()} for name, answer in response.answers.items()}
        fields = {"model": response.model, "warnings": response.warnings, "answers": answers}
        line = " | ".join(f"{name}: {headline(answer)}" for name, answer in response.answers.items())
    else:
        fields, line = _structured(response.answers["answer"]), headline(response.answers["answer"])
    line = " ".join([line, f"[{response.model}]", *response.warnings])
    return types.CallToolResult(content=_text(line), structured_content=tool.result(**fields).model_dump())


def _failure(cause: str, kind: str) -> types.CallToolResult:
    return types.CallToolResult(content=_text(f"{redact(cause).rstrip('.')}. {_RECOVERY[kind]}"), is_error=True)


def _text(line: str) -> list[types.ContentBlock]:
    return [types.TextContent(type="text", text=printable(" ".join(line.encode(errors="replace").decode().split())))]


def _call(new_asker: Callable[[], Asker], name: str, given: Mapping[str, Any]) -> types.CallToolResult:
    if (tool := _TOOLS.get(name)) is None:
        return _failure(f"name: {name[:60]!r} is no tool; use one of {', '.join(_TOOLS)}", "invalid_request")
    try:
        arguments, asker = tool.arguments.model_validate(given), new_asker()
        request = Request.from_wire({"state": arguments.state, "questions": arguments.asked()})
        models = asker.resolve(arguments.model or None)
        # The agent is not the user: it may not send the state to a service that the user has not chosen.
        if any(is_hosted(one) and one not in (*asker.default, *asker.settings.model) for one in models):
            raise QuestionError(["model"], "is hosted, and the user has not named it in `model` or `wince mcp --model`")
        return _success(tool, asker.answer(request, asker.chain(models)))
    except ValidationError as error:
        faults = {str(fault["loc"][0]): fault["msg"] for fault in reversed(error.errors())}
        return _failure("; ".join(f"{field}: {fault}" for field, fault in faults.items()), "invalid_request")
    except QuestionError as error:
        first, *rest = error.location or ["request"]
        field = {"instructions": "question", **tool.fields}.get(str(first), first)
        return _failure(str(QuestionError([field, *rest], error.problem)), "invalid_request")
    except WinceError as error:
        return _failure(str(error), error_type(error))
    except Exception as error:  # whatever failed, the agent gets a result and the server goes on
        return _failure(f"Wince failed ({type(error).__name__}: {error})", "model_unavailable")


def serve(new_asker: Callable[[], Asker]) -> None:
    """Settings are read again for each call, so that mending them needs no restart."""
    hints = types.ToolAnnotations(read_only_hint=True, destructive_hint=False, idempotent_hint=True)
    listed = [
        types.Tool(
            name=name,
            description=f"{tool.description} A quick small model; it abstains when unsure.",
            input_schema=tool.arguments.model_json_schema(),
            output_schema=tool.result.model_json_schema(),
            annotations=hints,
        )
        for name, tool in _TOOLS.items()
    ]

    async def list_tools(_context: Any, _parameters: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(_context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        return await anyio.to_thread.run_sync(_call, new_asker, call.name, call.arguments or {})

    async def run() -> None:
        server = Server("wince", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)
