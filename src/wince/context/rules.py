"""Chooses the rules to say again, and words the reminder. No I/O.

Leaving a rule out costs little, since the guard still enforces it. Restating one that was lifted sets the agent
against its user. So a rule is left out as soon as a later message looks as if it lifts it, and is marked
when one merely speaks of it. This goes by words: with no call to weigh, the judge reads such exchanges poorly.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from enum import IntEnum
from functools import lru_cache
from itertools import islice

from wince.guard.passages import sentences
from wince.guard.session import ADDED, PLAN, PROMPT
from wince.ledger.store import Directive
from wince.models.overlap import stems
from wince.redact import printable

MOST_RULES = 6
_PLAINLY_PUT, _WITH_A_CUE, _WITHOUT_A_CUE = 0.1, 0.5, 0.9
"""How sure the model must be that a passage is a rule, by how it is worded."""
_DOCUMENT_PASSAGES = 10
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
_FOR_A_WHILE = re.compile(r"(?i)\b(yet|until|till|for now|for the moment|while)\b")
_SOURCES = {PROMPT: "a prompt", PLAN: "the approved plan", ADDED: "wince rules add"}
_AGREES = re.compile(r"(?i)\W*(y|yes|yep|yeah|ok|okay|sure|fine|go|do it|please do)\b")
_FILLER = stems(
    "never always only avoid keep leave must without please until unless yet now just anything there them they what"
    " when your touch modify should could would after before again also then out alone say fine rule about"
)
_HEADING = "Wince: rules that the user gave earlier, newest first. Where a later message differs, the later one wins."


@lru_cache(4096)
def _quotes(directive: Directive, chance: float | None, in_a_document: bool) -> list[str]:
    """The sentences that state a rule. The task beside them may be long done, and must not be ordered again."""
    if directive.source == ADDED:
        return [directive.text]
    if chance is not None and chance < _PLAINLY_PUT:
        return []
    # A pasted plan or review is full of sentences that merely sound like rules.
    sureness = 0 if in_a_document else chance or 0
    cue, parts = _CUE if sureness >= _WITH_A_CUE else _PLAIN, sentences(directive.text)
    found = [
        f"{parts[place - 1]} {part}" if place and _LEANS_BACK.search(part) and len(part) < 30 else part
        for place, part in enumerate(parts)
        if cue.search(part) and not part.endswith("?")
    ]
    return found or ([directive.text] if sureness >= _WITHOUT_A_CUE and "?" not in directive.text else [])


class Standing(IntEnum):
    """Of a rule, after a later message."""

    UNTOUCHED = 0
    SPOKEN_OF = 1
    LIFTED = 2


def _topic(quote: str) -> frozenset[str]:
    """What is ruled out, without the task that may come before it in the sentence."""
    cue = _PLAIN.search(quote)
    return stems(quote[cue.start() :] if cue else quote) - _FILLER


def _has_its_verb(quote: str, sentence: str) -> bool:
    """As "push it" has after "don't push yet"."""
    cue = _PLAIN.search(quote)
    verb = re.match(r"\w+", quote[cue.end() - 1 :]) if cue and "always" not in cue[0].lower() else None
    return bool(verb and re.search(rf"(?i)\b{verb[0]}\b", sentence))


def _after(later: Directive, rule: Directive, quote: str, topic: frozenset[str]) -> Standing:
    def is_about(text: str) -> bool:
        return len(topic & stems(text)) * 4 >= min(len(topic), 8) > 0

    if later.context and _AGREES.match(later.text) and is_about(later.context):
        return Standing.LIFTED
    if rule.turn and later.turn == rule.turn + 1 and not is_about(later.text) and _takes_back(later.text):
        return Standing.LIFTED
    if not is_about(later.text):
        return Standing.UNTOUCHED
    standing = Standing.UNTOUCHED
    for sentence in filter(is_about, sentences(later.text)):
        if _takes_back(later.text):
            return Standing.LIFTED
        if _PLAIN.search(sentence) or sentence.endswith("?"):
            continue
        ordered = len(topic & stems(sentence)) * 2 >= len(topic) and _has_its_verb(quote, sentence)
        # A task that merely calls for what a standing rule forbids does not lift the rule.
        if _PERMITS.search(sentence) or (rule.turn and (ordered or _FOR_A_WHILE.search(quote))):
            return Standing.LIFTED
        standing = Standing.SPOKEN_OF if rule.turn else standing
    return standing


@lru_cache(4096)
def _takes_back(text: str) -> bool:
    return bool(_TAKES_BACK.search(text))


def _in_force(restricts: Mapping[Directive, float | None], before_turn: int) -> Iterator[tuple[float, str]]:
    """Lines, with their rules' times. Added rules come first, then plain orders. Among equals, the newest."""
    spoken = [one for one in restricts if one.turn]
    in_view = " ".join(one.text for one in spoken if one.turn >= before_turn).lower()
    lengths = Counter(one.turn for one in spoken)
    stated = [
        (one, quote)
        for one, chance in restricts.items()
        if one.turn < before_turn
        for quote in _quotes(one, chance, lengths[one.turn] > _DOCUMENT_PASSAGES)
    ]
    stated.sort(key=lambda it: (it[0].source == ADDED, bool(_PLAIN.search(it[1])), it[0].turn, it[0].id), reverse=True)
    seen = set()
    for rule, quote in stated[: MOST_RULES * 4]:
        if (plain := quote.lower().rstrip(".!")) in seen or plain in in_view:
            continue
        seen.add(plain)
        topic, later = _topic(quote), (one for one in spoken if one.turn > rule.turn and one.time >= rule.time)
        standing = max((_after(one, rule, quote, topic) for one in later), default=Standing.UNTOUCHED)
        if standing is not Standing.LIFTED:
            doubt = "; a later message may have changed this" if standing else ""
            yield rule.time, f'- "{quote}" ({_SOURCES.get(rule.source, rule.source)}{doubt})'


def restated(restricts: Mapping[Directive, float | None], before_turn: int) -> str:
    """`restricts` holds each directive with its chance of being a rule. From `before_turn` on, they are in view."""
    chosen = sorted(islice(_in_force(restricts, before_turn), MOST_RULES), key=lambda it: it[0], reverse=True)
    return printable("\n".join([_HEADING, *(line for _, line in chosen)])) if chosen else ""
