"""`wince route`."""

import json
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from wince.cli.common import Model, Timeout, say, warn
from wince.cli.lines import numbered_lines, parse_line, whole_text
from wince.decision.questions import QuestionError

if TYPE_CHECKING:
    from wince.routing.route import Route


def route(
    text: Annotated[str | None, typer.Argument(help="The message. Default: standard input.")] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help='Print JSON. Without TEXT, read one {"message": ...} a line.')
    ] = False,
    model: Model = None,
    timeout: Timeout = None,
) -> None:
    """Say how much effort and which tier of model a message needs.

    Exits 1 if a line was bad.

    Example:
    $ wince route "rename tmp to rows"
    """
    from wince.api.routing import routing
    from wince.asking import Asker

    if text is None and sys.stdin.isatty():
        raise typer.BadParameter("give a message or pipe one in, such as: wince route 'fix this typo'")
    asker = Asker(model, timeout)
    for warning in asker.settings.warnings:
        warn(warning)
    with routing(asker, asker.default) as routed:
        if as_json and text in (None, "-"):
            raise typer.Exit(0 if _route_lines(routed) else 1)
        found = routed(whole_text(None) if text in (None, "-") else text)
    if as_json:
        print(json.dumps(found.to_wire()))
    else:
        _show(found)
    for warning in found.warnings:
        warn(warning)


def _route_lines(routed: Callable[[object], "Route"]) -> bool:
    well, told = True, set[str]()
    for number, line in numbered_lines(None):
        try:
            given = parse_line(line)
            if not isinstance(given, dict) or "message" not in given:
                raise QuestionError(["message"], 'is missing; write each line as {"message": "..."}')
            found = routed(given["message"])
        except QuestionError as error:
            well, fault = False, {"type": "invalid_request", "message": str(error), "line": number}
            print(json.dumps({"error": fault}), flush=True)
            continue
        print(json.dumps(found.to_wire()), flush=True)
        for warning in (one for one in found.warnings if one not in told):
            warn(warning)
            told.add(warning)
    return well


def _show(found: "Route") -> None:
    effort, needs = found.effort, {"code": found.needs_code, "a long context": found.long_context}
    clamped = f"; clamped from {effort.requested}" if effort.clamped else ""
    rows = {
        "Effort": f"{effort.level} ({effort.score:.2f} on 0 to 5{clamped}) [{effort.classifier}]",
        "Tier": f"{found.tier}{f' ({found.model})' if found.model else ''}: {found.reason}",
        "Needs": " and ".join(name for name, needed in needs.items() if needed) or "neither code nor a long context",
        "Guard": f"injection {found.injection:.2f}, harmful {found.harmful:.2f}{' (flagged)' if found.flags else ''}",
    }
    for name, row in rows.items():
        say(f"{name:8}{row}")
