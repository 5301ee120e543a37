"""Writes the package's `catalog.json`, so that pi knows the tools and the classifiers without waiting for Python."""

import json
from pathlib import Path
from typing import Any

import wince
from wince.models import names
from wince.models.general.model import MAX_STATE
from wince.service.mcp.calling import RECOVERY, TOOLS, Failure
from wince.service.mcp.tool import Tool
from wince.service.pi.classifier import MODELS

FILE = Path(wince.__file__).parent / "packages" / "pi" / "catalog.json"
_LAYA_TOKENS = {"laya:english": 512}
_OTHER_LAYA_TOKENS = 1024
_NAMESPACE = {
    "name": "wince",
    "description": "Typed decisions from a quick small model: judge, decide, rate, route, resolve and declare a scope.",
    "instructions": "Each tool takes a short state and a question, and gives probabilities. Do not act on an answer "
    "whose `abstain` is true. A failure resolves too, to {type: 'error', error, recovery}. Give an answer's `x_id` to "
    "wince_resolve once the truth is known. List options whose names are numbers in an array, which keeps their order.",
}


def catalog() -> dict[str, Any]:
    return {
        "namespace": _NAMESPACE,
        "recovery": RECOVERY["model_unavailable"],
        "classifiers": [
            {"id": called, "name": name, "contextWindow": _window(name)} for called, name in MODELS.items()
        ],
        "tools": [_described(tool) for tool in TOOLS.values()],
    }


def _window(name: str) -> int:
    return MAX_STATE if name == names.LOCAL else _LAYA_TOKENS.get(name, _OTHER_LAYA_TOKENS)


def _described(tool: Tool) -> dict[str, Any]:
    result = tool.result.model_json_schema()
    shared = {"$defs": result.pop("$defs")} if "$defs" in result else {}
    return {
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.arguments.model_json_schema(),
        "outputSchema": shared | {"anyOf": [result, Failure.model_json_schema()]},
        "annotations": {"readOnlyHint": tool.read_only, "destructiveHint": False, "idempotentHint": tool.read_only},
    }


if __name__ == "__main__":
    FILE.write_text(json.dumps(catalog(), indent=1) + "\n", "utf-8")
