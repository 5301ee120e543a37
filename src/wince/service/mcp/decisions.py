"""The decision tools, over MCP."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SerializerFunctionWrapHandler, model_serializer

from wince.asking import Asker
from wince.decision.answers import Answer, NoulAnswer, Response, ScoreAnswer, headline
from wince.decision.questions import Choice, Noul, Question, QuestionError, Request, Score, options_from
from wince.service.mcp.tool import Tool, permitted

Json = str | dict[str, Any] | list[Any]


class _Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")
    state: Json = Field(description="What the question is about: text, or any JSON. Shorter is better.")
    model: str | None = Field(None, description="Leave it out for the user's default.")
    calibration: str | None = Field(None, description="One that the user made for this question, by its name.")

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
    input_tokens: int | None = None


class _Answer(_Result):
    confidence: float = Field(description="0 for a toss-up, 1 for certainty.")
    abstain: bool = Field(description="Too unsure to act on.")
    x_abstain: bool = Field(description="The same as abstain.")
    x_id: str | None = Field(None, description="For wince_resolve.")
    x_set: list[str] | None = Field(None, description="Under a calibration: the options that may be true.")
    x_interval: list[float] | None = Field(None, description="Under a calibration: where the level lies.")

    @model_serializer(mode="wrap")
    def _without_absent(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in dump(self).items() if value is not None}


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


def _structured(answer: Answer) -> dict[str, Any]:
    fields = answer.to_wire() | {"confidence": answer.confidence, "abstain": answer.abstains}
    if isinstance(answer, NoulAnswer):
        fields |= {"answer": bool(answer), "probability": answer.probability}
    elif isinstance(answer, ScoreAnswer):
        fields |= {"level": answer.level}
    return fields | {"model": answer.model, "warnings": answer.warnings}


def _asking(result: type[_Result], fields: Mapping[str, str]) -> Callable[[_Arguments, Asker], tuple[str, BaseModel]]:
    """`fields` has the argument behind each of the protocol's fields, for error messages."""

    def run(arguments: _Arguments, asker: Asker) -> tuple[str, BaseModel]:
        try:
            body = {
                "state": arguments.state,
                "questions": arguments.asked(),
                "calibration": arguments.calibration or None,
            }
            request = Request.from_wire(body)
        except QuestionError as error:
            first, *rest = error.location or ["request"]
            field = {"instructions": "question", **fields}.get(str(first), first)
            raise QuestionError([field, *rest], error.problem) from None
        return _told(result, asker.answer(request, asker.chain(permitted(arguments.model, asker))))

    return run


def _line(answer: Answer) -> str:
    return f"{headline(answer)}, id {answer.id}" if answer.id else headline(answer)


def _told(result: type[_Result], response: Response) -> tuple[str, BaseModel]:
    fields: dict[str, Any]
    if result is _Asked:
        answers = {name: _structured(answer) | {"warnings": ()} for name, answer in response.answers.items()}
        fields = {"model": response.model, "warnings": response.warnings, "answers": answers}
        line = " | ".join(f"{name}: {_line(answer)}" for name, answer in response.answers.items())
    else:
        fields, line = _structured(response.answers["answer"]), _line(response.answers["answer"])
    return " ".join([line, f"[{response.model}]", *response.warnings]), result(
        **fields, input_tokens=response.input_tokens
    )


def _tool(name: str, does: str, arguments: type[_Arguments], result: type[_Result], **fields: str) -> Tool:
    return Tool(
        name, f"{does} A quick small model; it abstains when unsure.", arguments, result, _asking(result, fields)
    )


TOOLS = (
    _tool("wince_judge", "Answer a yes/no question about a state, with a probability.", _Judge, _Judged),
    _tool("wince_decide", "Pick one option, with a probability for each.", _Decide, _Decided, criteria="options"),
    _tool("wince_rate", "Place a state on a rubric, with the distribution.", _Rate, _Rated, criteria="levels"),
    _tool("wince_ask", "Answer several typed questions about one state.", _Ask, _Asked),
)
