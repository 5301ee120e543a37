"""`wince_scope_lock` as a model is told of it, in every host. It only acknowledges: judging the call authorises."""

from typing import Any

from pydantic import BaseModel, Field, model_validator

from wince.gates.declaration import TOOL, arguments_of

DOES = "Declare what you will change, and where. With Wince's scope lock on, writes are blocked until you have."
DECLARED = "Scope declared. Wince will refuse any write that is not covered. Carry on."


class Arguments(BaseModel):
    scope: str = Field(description="One sentence on what you will change.")
    paths: list[str] | str = Field(
        [],
        description="The files, folders or globs that you will write, relative to the project. "
        "Without them: those that the sentence names, or else the whole project.",
    )

    @model_validator(mode="before")
    @classmethod
    def _as_the_gate_reads_them(cls, given: Any) -> dict[str, Any]:
        sentence, paths = arguments_of(given)
        return {"scope": sentence, "paths": paths} if sentence or paths else {}


def definition() -> dict[str, Any]:
    return {"name": TOOL, "description": DOES, "parameters": Arguments.model_json_schema()}
