"""The requests of adapters that live outside Python, or outside the daemon."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from wince.config import project_folder
from wince.config.keys import Config
from wince.engine import Engine
from wince.events import (
    Action,
    AgentSpoke,
    CallFinished,
    CallProposed,
    CallRefused,
    Event,
    Origin,
    Oversized,
    SessionStarted,
    UserSpoke,
    Verdict,
)
from wince.gates.gates import tools_for
from wince.hosts import app_tools, claude_code, pi_calls, pi_routing, pi_settings
from wince.hosts.calls import proposal
from wince.hosts.fields import Row, folder, mapping_in, objects_in, text_in
from wince.routing.route import Turn
from wince.storage import well_formed

_TOOLS = {"pi": pi_calls.action_of, "claude-code": claude_code.action_of}


def recognises(payload: Row, environment: Mapping[str, str]) -> bool:
    return "wince" in payload


def origin_of(payload: Row, environment: Mapping[str, str]) -> Origin:
    cwd = folder(text_in(payload, "cwd"), Path(os.sep))
    project = folder(text_in(payload, "project"), cwd)
    if payload.get("host") in ("pi", "ai-sdk"):  # started in any folder of a project, or by an agent in another
        project = project_folder(folder(text_in(payload, "within"), cwd))
    home = folder(environment.get("HOME") or str(Path.home()), cwd)
    return Origin(text_in(payload, "session") or "unknown", project, cwd, home, text_in(payload, "agent"))


def events_of(payload: Row, origin: Origin) -> list[Event]:
    text, call_id = text_in(payload, "text"), text_in(payload, "call_id")
    own_words = pi_calls.own_words if payload.get("host") == "pi" else str
    match payload.get("type"):
        case "start":
            cleared, forked, compacted = (payload.get(name) is True for name in ("cleared", "forked", "compacted"))
            earlier = tuple(map(own_words, _strings(payload.get("earlier_prompts"))))
            return [SessionStarted(origin, cleared, forked, earlier, compacted)]
        case "prompt":
            question, refusing = text_in(payload, "in_reply_to"), text_in(payload, "refusing")
            return [UserSpoke(origin, own_words(text), question, payload.get("approves_plan") is True, refusing)]
        case "said":
            return [AgentSpoke(origin, text)]
        case "call":
            action = Oversized() if payload.get("wince_oversized") else _action(payload, text_in(payload, "host"))
            call = proposal(origin, call_id, text_in(payload, "tool"), action, mapping_in(payload, "input"))
            is_held = payload.get("unattended") is True
            return [replace(call, is_held_on_ask=is_held)] if isinstance(call, CallProposed) else []
        case "result":
            return [_finished(payload, origin, text_in(payload, "host"))]
        case "refused":
            return [CallRefused(origin, call_id)]
    return []


def reply_to(verdict: Verdict, payload: Row) -> dict[str, Any]:
    said = {"reason": verdict.reason, "notice": verdict.notice, "context": verdict.context, "output": verdict.output}
    code = {"approval_code": verdict.approval_code} if verdict.approval_code else {}
    return {"decision": verdict.decision.value, **said, **code}


def consulted(payload: Row, origin: Origin, engine: Engine, config: Config, deadline: float) -> dict[str, Any] | None:
    """The answer to a request that is a question about the session. None for one that is an event."""
    match payload.get("type"):
        case "warm":
            return pi_routing.warm(config) if config.effort or payload.get("host") == "pi" else {}
        case "route":
            config = pi_routing.for_route(payload, config) if payload.get("host") == "pi" else config
            route = engine.route(origin, _turn(payload), config, deadline)
            return {"route": route and route.to_wire()}
        case "effort":
            return _effort(payload, origin, engine, config, deadline)
        case "step":
            calls = [_finished(one, origin, text_in(payload, "host")) for one in objects_in(payload, "calls")]
            size = engine.step(origin, text_in(payload, "text"), calls, config, deadline, _count(payload, "fresh") or 1)
            model = config.tier_small if size.small else None
            is_claude = payload.get("host") == "claude-code"
            return size._asdict() | {"model": claude_code.model_named(model) if model and is_claude else model}
        case "settings":
            return pi_settings.described(config)
        case "tools":
            return {"tools": tools_for(config)}
        case "collapse":
            outputs = mapping_in(payload, "outputs")
            return {
                "replacements": engine.collapsed(origin, {name: text_in(outputs, name) for name in outputs}, config)
            }
    return None


def _effort(payload: Row, origin: Origin, engine: Engine, config: Config, deadline: float) -> dict[str, Any]:
    """For a host whose turns stay on the user's model: the level to apply, and whether to ask about each step."""
    untiered = replace(config, tier_small="", tier_mid="", tier_frontier="")
    is_ours_to_set = config.effort and payload.get("pinned") is not True
    route = engine.route(origin, _turn(payload), untiered, deadline) if is_ours_to_set else None
    steps = config.level == "ultra" and bool(config.tier_small) and config.mode not in ("off", "watch")
    return {"level": route and route.effort.level, "steps": steps}


def _action(call: Row, host: str) -> Action | None:
    tool, given = text_in(call, "tool"), mapping_in(call, "input")
    return _TOOLS[host](tool, given) if host in _TOOLS else app_tools.action_of(tool, given, text_in(call, "kind"))


def _finished(call: Row, origin: Origin, host: str) -> CallFinished:
    output = text_in(call, "output")
    room = (_count(call, "room") or len(output)) if call.get("replaceable") is True else 0
    result = output, call.get("failed") is True, room, call.get("retold") is True
    return CallFinished(origin, text_in(call, "call_id"), text_in(call, "tool"), _action(call, host), *result)


def _turn(payload: Row) -> Turn:
    cause, levels = payload.get("cause"), mapping_in(payload, "levels")
    return Turn(
        text_in(payload, "text"),
        cause if cause in ("continuation", "retry") else "prompt",
        **{name: text_in(payload, name) for name in ("prompt_id", "proposal", "previous_model", "thinking")},
        levels={model: _strings(supported) for model, supported in levels.items()},
    )


def _strings(value: object) -> tuple[str, ...]:
    return tuple(well_formed(one) for one in value if isinstance(one, str)) if isinstance(value, list) else ()


def _count(source: Row, key: str) -> int:
    return value if isinstance(value := source.get(key), int) else 0
