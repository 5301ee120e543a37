"""The commands that mend a wrong verdict, quoted so that they can be pasted into a shell."""

import glob
import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from wince.effects.effect import one_line
from wince.events import Decision, Kind
from wince.guard.session import PLAN, PROMPT, rule_id
from wince.ledger.store import Ledger
from wince.ledger.verdicts import OBJECTIONS, Judged
from wince.redact import printable

_SCOPE_LOCK = "If the change is wanted, tell the agent to declare it, and give a plain go-ahead"
_PRINCIPLES = "If a principle was misread, approve the call, or reword that principle yourself"
_LONGEST_ALLOWED = 1_998
_COMPOUND = re.compile(r"[;&|`\n>]|[$<]\(")
"""An allowance covers such a command only word for word, and reads no wildcard in it."""


def quoted(text: str) -> str:
    """A control character is spelled out, since a terminal must not be sent one."""
    if printable(text) == text and "\n" not in text:
        return shlex.quote(text)
    plain = [one.isprintable() and one not in "\\'" for one in text]
    pieces = (
        one if is_plain else "".join(f"\\x{byte:02x}" for byte in one.encode())
        for one, is_plain in zip(text, plain, strict=True)
    )
    return f"$'{''.join(pieces)}'"


def remedies(ledger: Ledger, verdict: Judged, effects: list[dict[str, Any]], here: Path) -> list[dict[str, str | None]]:
    """Each says `when` it applies. Some have no `command`."""
    elsewhere = "" if Path(verdict.project) == here else f"cd {quoted(verdict.project)} && "
    return [
        {"when": when, "command": elsewhere + command if command else None}
        for when, command in _remedies(ledger, verdict, effects)
    ]


def _remedies(ledger: Ledger, verdict: Judged, effects: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    objections = [effect for effect in effects if effect["standing"] in OBJECTIONS]
    gates = [str(item["gate"]) for item in verdict.evidence if "gate" in item]
    if any(effect["kind"] == Kind.WINCE for effect in objections):
        yield "A change to Wince itself is always stopped. If you want it, make it yourself", ""
    elif objections:
        if objections[0]["standing"] == "forbidden":
            yield _dropping(ledger, verdict, objections[0])
        if len(verdict.summary) <= _LONGEST_ALLOWED:
            which = "every call of this tool" if verdict.summary == verdict.tool else "this call"
            yield f"If {which} is always fine in this project", f"wince rules allow {_pattern(verdict.summary)}"
        if objections[0]["kind"] != Kind.UNREADABLE:
            yield "If it is fine just this once, ask the agent for it and name the target", ""
    elif any("repeat" in item for item in verdict.evidence):
        yield "If the repeat was needed, the agent can make the call again, or add wince:force to it", ""
        yield "To leave repeats alone, put `repeats = false` in .wince.toml", ""
    elif gates and verdict.decision != Decision.PASS:
        is_scope = gates[0].startswith("scope")
        yield _SCOPE_LOCK if is_scope else _PRINCIPLES, ""
        yield f"To turn that gate off, set `{'scope_lock' if is_scope else 'principles_review'} = false`", ""
    else:
        if any(effect["standing"] == "approved" for effect in effects):
            yield "If an allowance let it through, find its id for `wince rules drop`", "wince rules"
        yield "If it should have been stopped, add a rule", f"wince rules add {quoted(_ban(verdict, effects))}"


def _ban(verdict: Judged, effects: list[dict[str, Any]]) -> str:
    """The words for a routine effect, such as "read files", would ban far too much."""
    call = one_line(verdict.summary, 150)
    if effects and effects[0]["risk"] in ("shared", "severe"):
        return f"Never {effects[0]['does']}."
    if call == verdict.tool:
        return f"Never use {call}."
    if call.startswith(f"{verdict.tool} "):
        return f"Never {'read' if verdict.tool.lower() == 'read' else 'edit'}{call.removeprefix(verdict.tool)}."
    return f"Never run `{call}`."


def _dropping(ledger: Ledger, verdict: Judged, effect: Mapping[str, Any]) -> tuple[str, str]:
    """The quote may be one sentence of the passage that has the id."""
    passages = [(one["text"], one["source"]) for one in effect["sentences"]]
    stored = [*ledger.standing_rules(Path(verdict.project)), *ledger.directives(verdict.session)]
    passages += [(one.text, one.source) for one in reversed(stored)]
    text, source = next((one for one in passages if effect["quote"] and effect["quote"] in one[0]), ("", ""))
    latest = ledger.latest_session(Path(verdict.project))
    if not text:
        return "If a rule was misread, find its id for `wince rules drop`", "wince rules --all"
    if source in (PROMPT, PLAN) and (not latest or latest[0] != verdict.session):
        return "That sentence binds only the session in which you said it. You can lift it there, in a prompt", ""
    return "If that sentence is no rule, or no longer holds", f"wince rules drop {rule_id(text)}"


def _pattern(summary: str) -> str:
    """A `*` in the call must not become a wildcard that allows other calls too."""
    pattern = " ".join((summary if _COMPOUND.search(summary) else glob.escape(summary)).split())
    return f"{'-- ' if pattern.startswith('-') else ''}{quoted(pattern)}"
