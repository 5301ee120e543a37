"""From findings to a verdict, and to a reason that a person or an agent can act on."""

from collections.abc import Sequence

from wince.effects.effect import Effect, Kind, Risk, one_line
from wince.events import Decision, Verdict
from wince.guard.finding import Finding, Standing
from wince.guard.session import ADDED, PLAN, PROMPT
from wince.redact import printable
from wince.redact.fragments import redact_piece

_STOPS = {"watch": Decision.ASK, "nudge": Decision.NOTE, "ask": Decision.ASK, "deny": Decision.DENY}
_ANOTHER_WAY = "Do not retry it in another form. Find a way that avoids this, or leave the step out and tell the user."
_MAX_EVIDENCE = 12


def decide(findings: Sequence[Finding], mode: str) -> Verdict:
    """In `watch` mode this is what would have been said."""
    ranked = sorted(findings, key=lambda one: (one.standing, bool(one.effect.loss), one.effect.risk), reverse=True)
    evidence = tuple(finding.evidence() for finding in ranked[:_MAX_EVIDENCE])
    if ranked and ranked[0].stops:
        decision = _STOPS[mode]
        reason = f"{_objection(ranked[0])} {_ANOTHER_WAY if decision is Decision.DENY else ''}"
    elif asked := [one for one in ranked if one.standing is Standing.REQUESTED and one.effect.risk is Risk.SEVERE]:
        decision, reason = Decision.NOTE, f'The task asked for this ("{one_line(asked[0].quote, 100)}").'
    else:
        return Verdict(evidence=evidence)
    return Verdict(decision, printable(redact_piece(" ".join(reason.split()))), evidence)


def _objection(finding: Finding) -> str:
    effect, said = finding.effect, f'{_speaker(finding)}: "{finding.quote}"'
    objection = {
        Standing.FORBIDDEN: f", but {said}",
        Standing.EXCEEDS: f", which is not what was asked; {said}",
        Standing.UNRELATED: ", which looks unrelated to the task: nothing you said asks for it.",
    }.get(finding.standing, ", which cannot be undone.")
    if effect.kind in (Kind.UNREADABLE, Kind.WINCE) and not finding.quote:
        objection = ", so it cannot be judged." if effect.kind is Kind.UNREADABLE else ". Only you can allow that."
    return f"{_action(effect)}{objection} {f'It would lose {effect.loss}.' if effect.loss else ''}"


def _action(effect: Effect) -> str:
    detail = one_line(effect.source, 100)
    shown = "" if not detail else f" ({detail})" if effect.kind is Kind.EDIT else f" (`{detail}`)"
    return f"{f'`{effect.via}`' if effect.via else 'This'} would {effect.does}{shown}"


def _speaker(finding: Finding) -> str:
    source = finding.directive.source if finding.directive else PROMPT
    return {PROMPT: "you said", PLAN: "the plan you approved says", ADDED: "your rule says"}.get(
        source, f"{source} says"
    )
