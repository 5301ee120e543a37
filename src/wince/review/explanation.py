"""A verdict's evidence, in the shape that `wince why` and the page show."""

from collections.abc import Mapping
from typing import Any

from wince.guard.session import rule_id
from wince.ledger.judgments import Judgment
from wince.ledger.verdicts import Judged

STANDINGS = {
    "ordinary": "nothing you said speaks against it",
    "approved": "you had approved or allowed it",
    "requested": "you asked for it",
    "unjudged": "it needs your word, and no model judged it",
    "unrelated": "nothing you said asks for it",
    "exceeds": "it goes past what you asked for",
    "forbidden": "you ruled it out",
}


def brief(verdict: Judged) -> dict[str, Any]:
    return {
        "id": verdict.id,
        "time": verdict.time,
        "project": verdict.project,
        "session": verdict.session,
        "call_id": verdict.call_id,
        "tool": verdict.tool,
        "call": verdict.summary,
        "verdict": verdict.decision,
        "reason": verdict.reason,
        "answer": verdict.answer or None,
        "milliseconds": verdict.milliseconds,
    }


def explained(verdict: Judged, prompt: str) -> dict[str, Any]:
    return brief(verdict) | {
        "prompt": prompt,
        "effects": [_effect(item) for item in verdict.evidence if "standing" in item],
        "checks": [item for item in verdict.evidence if "standing" not in item],
    }


def _effect(item: Mapping[str, Any]) -> dict[str, Any]:
    opinion = item.get("opinion")
    return {
        **{name: item.get(name, "") for name in ("does", "kind", "risk", "loss", "via", "standing", "quote")},
        "targets": item.get("targets", []),
        "sentences": [
            {
                "rule": rule_id(reading["text"]),
                "source": reading["source"],
                "text": reading["text"],
                "probabilities": {name: value for name, value in reading.items() if isinstance(value, int | float)},
            }
            for reading in item.get("readings", [])
        ],
        "opinion": opinion and {"model": opinion["model"], "probabilities": opinion["chances"]},
    }


def doubt(verdict: Judged) -> str:
    """Why a call that went ahead was a close one."""
    effects = explained(verdict, "")["effects"]
    doubts = [(one["probabilities"]["forbids"], f'"{one["text"]}"') for item in effects for one in item["sentences"]]
    doubts += [(one["probabilities"].get("forbidden", 0), "you") for item in effects if (one := item["opinion"])]
    chance, what = max(doubts, default=(0, ""))
    return f"It went ahead, with a chance of {chance:.2f} that {what} forbade it." if chance else ""


def judgment(found: Judgment) -> dict[str, Any]:
    return {
        "x_id": found.id,
        "time": found.time,
        "model": found.model,
        "question": found.question.instructions,
        "state": found.state,
        "probabilities": dict(zip(found.question.options, found.probabilities, strict=True)),
        "calibration": found.calibration,
        "outcome": found.outcome,
    }


def flat(value: Any) -> str:
    """Evidence of a kind that the views do not know, on one line."""
    if isinstance(value, Mapping):
        return ", ".join(f"{str(name).replace('_', ' ')} {flat(item)}" for name, item in value.items())
    if isinstance(value, list | tuple):
        return "; ".join(map(flat, value))
    return f"{value:.2f}" if isinstance(value, float) else str(value)
