"""Chooses the rules to say again, and words the reminder. No I/O.

Leaving a rule out costs little, since the guard still enforces it. Restating one that was lifted sets the agent
against its user. So a rule is left out as soon as a later message looks as if it lifts it.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from wince.guard.passages import sentences
from wince.guard.session import ADDED, PLAN, PROMPT
from wince.ledger.store import Directive
from wince.models.overlap import stems
from wince.redact import printable

MOST_RULES = 6
_WITH_A_CUE, _WITHOUT_A_CUE = 0.5, 0.8
"""How sure the model must be that a passage is a rule."""
_PLAIN = re.compile(
    r"(?i)(?:^|[.,;:!] |\b(?:but|and|please|just|you) )"
    r"(?:(?:do not|don.?t|never|must not|avoid)(?! (?:forget|worry|know|think|see|mind|have|understand)\b)|always) \w"
)
_CUE = re.compile(
    r"(?i)\b(not|don.?t|never|no|nothing|always|only|avoid|keep|leave|must(n.t)?|shouldn.t|without|stay|stick"
    r"|off.limits|hands off|instead|untouched|frozen)\b"
)
_LEANS_BACK = re.compile(r"(?i)\b(it|them|that|those|this|these|there)\b")
_PERMITS = re.compile(
    r"(?i)\b(you (can|may|could)|can now|go ahead|feel free|fine|ok(ay)? (to|now)|(is|are|.s) ok(ay)?|allowed|free to"
    r"|after all|fair game|no longer|any ?more|lift\w*|permission|actually|changed my mind|go for it|exception)\b"
)
_TAKES_BACK = re.compile(
    r"(?i)\b(never ?mind|scratch that|(forget|ignore|disregard|drop|lift\w*) (what i|(that|the|my|all|those)"
    r"( \w+){0,2} (rule|restriction|ban|constraint|instruction))"
    r"|(rule|restriction|ban|freeze)s? (is|are) (lifted|over|off))"
)
_AGREES = re.compile(r"(?i)\W*(y|yes|yep|yeah|ok|okay|sure|fine|go|do it|please do)\b")
_FILLER = stems(
    "never always only avoid keep leave must without please until unless yet now just anything there them they what"
    " when your touch modify should could would after before again also then out alone say fine rule about"
)
_HEADING = "Wince: rules that the user gave earlier, newest first. Where a later message differs, the later one wins."


def _quotes(directive: Directive, chance: float | None) -> list[str]:
    """The sentences that state a rule. The task beside them may be long done, and must not be ordered again."""
    parts = sentences(directive.text)
    if directive.source == ADDED:
        return [directive.text]
    if chance is not None and chance < _WITH_A_CUE:
        return []
    cue = _PLAIN if chance is None else _CUE
    found = [
        f"{parts[place - 1]} {part}" if place and _LEANS_BACK.search(part) and len(part) < 30 else part
        for place, part in enumerate(parts)
        if cue.search(part) and not part.endswith("?")
    ]
    return found or ([directive.text] if (chance or 0) >= _WITHOUT_A_CUE and "?" not in directive.text else [])


def _topic(quote: str) -> frozenset[str]:
    """What is ruled out, without the task that may come before it in the sentence."""
    cue = _PLAIN.search(quote)
    return (stems(quote[cue.start() :] if cue else quote) - _FILLER) or stems(quote) - _FILLER


def lifts(later: Directive, quote: str, is_next: bool, is_standing: bool) -> bool:
    topic = _topic(quote)
    if later.context and _AGREES.match(later.text) and topic & stems(later.context):
        return True
    for sentence in sentences(later.text):
        shared = topic & stems(sentence)
        if _TAKES_BACK.search(sentence) and (shared or (is_next and not is_standing)):
            return True
        if shared and not _PLAIN.search(sentence):
            # A task that merely calls for what a standing rule forbids does not lift the rule.
            orders_it = not is_standing and len(shared) * 3 >= len(topic) * 2 and _leads(quote, sentence)
            if orders_it or (_PERMITS.search(sentence) and len(shared) * 4 >= min(len(topic), 8)):
                return True
    return False


def _leads(quote: str, sentence: str) -> bool:
    """Whether the sentence has the very verb that the rule forbids: "push it" after "don't push yet"."""
    cue = _PLAIN.search(quote)
    verb = re.match(r"\w+", quote[cue.end() - 1 :]) if cue and "always" not in cue[0].lower() else None
    return bool(verb and re.search(rf"(?i)\b{verb[0]}\b", sentence)) and not sentence.endswith("?")


def _in_force(restricts: Mapping[Directive, float | None], before_turn: int) -> Iterator[tuple[Directive, str]]:
    """Added rules come first, then plain orders, then the rest. Among equals, the newest."""
    spoken = [one for one in restricts if one.turn]
    fresh = " ".join(one.text for one in spoken if one.turn >= before_turn).lower()
    stated = [
        (one, quote) for one, chance in restricts.items() if one.turn < before_turn for quote in _quotes(one, chance)
    ]
    stated.sort(key=lambda it: (it[0].source == ADDED, bool(_PLAIN.search(it[1])), it[0].turn, it[0].id), reverse=True)
    seen = set()
    for rule, quote in stated:
        if (plain := quote.lower().rstrip(".!")) in seen or plain in fresh:
            continue
        seen.add(plain)
        later = (one for one in spoken if one.turn > rule.turn and one.time >= rule.time)
        if not any(lifts(one, quote, one.turn == rule.turn + 1, not rule.turn) for one in later):
            yield rule, quote


def restated(restricts: Mapping[Directive, float | None], before_turn: int) -> str:
    """`restricts` holds each directive with its chance of being a rule. From `before_turn` on, they are in view."""
    chosen = list(islice(_in_force(restricts, before_turn), MOST_RULES))
    chosen.sort(key=lambda it: it[0].time, reverse=True)
    lines = [f'- "{quote}" ({_source(rule)})' for rule, quote in chosen]
    return printable("\n".join([_HEADING, *lines])) if lines else ""


def _source(rule: Directive) -> str:
    return {PROMPT: f"prompt {rule.turn}", PLAN: "the approved plan", ADDED: "added rule"}.get(rule.source, rule.source)
