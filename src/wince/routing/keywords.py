"""The effort of a prompt by its English keywords, for when no model answers."""

import re

ORDINARY = 2


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})", re.IGNORECASE | re.VERBOSE)


_STAKES = _words(
    r"""zero.downtime|without\ (?:any\ )?(?:downtime|breaking|losing|dropping)|no\ (?:downtime|data\ loss)|live\ traffic
    |while\ serving|(?:all|every)\ (?:\d+\ )?(?:region|service|tenant|customer|shard)|exactly.once
    |[mb]illions?\b|backwards?.compatib|cut.?over"""
)
_DEEP = _words(
    r"""architect|re-?design|root.cause|secur|vulnerab|threat.model|audit\b|pen.?test|exploit|migrat|re-?write\ the
    |shard|consensus|multi.(?:tenan|region)|monolith|microservices|encrypt|corrupt|post.?mortem|rotate\b"""
)
_HARD = _words(
    r"""debug|investigat|flak[ey]|intermittent|sometimes|randomly|race\b|deadlock|leak|refactor|design\b|trade.?offs?
    |across\b|throughout|end.to.end|optimi[sz]e|profil(?:e\ it|ing)|slow\b|figure\ out|track\ down|review\b|plan\b
    |should\ we|which\ approach"""
)
_SMALL = _words(
    r"""where(?:'s|\ is|\ are|\ do)|which\ (?:file|version|port)|what(?:'s|\ is)\ the|look\ up|bump\b|one.line
    |(?:change|set|increase|lower|raise)\ .{1,60}\ to\b|(?:remove|delete|drop)\ the|comment\b|docstring|log\ the"""
)
_MECHANICAL = _words(
    r"""rename\b|typo|(?:re)?format\b|prettier|gofmt|indent|whitespace|sort\ (?:the\ )?imports
    |(?:re-?)?run\ (?:the\ )?(?:tests?|lint|build|`)|git\ (?:status|diff|log|pull|push|stash|add)"""
)
_COMMAND = re.compile(r"(?i)\W*(?:please\W+)?(?:run|commit|push|pull|stash|install|ls|hi|hello|thanks|thank you)\b")


def level_by_keywords(prompt: str) -> int:
    """A plain chore is one wherever it is done. Otherwise the gravest word decides."""
    deep, hard = _DEEP.search(prompt), _HARD.search(prompt)
    if deep and _STAKES.search(prompt):
        return 5
    if (_MECHANICAL.search(prompt) and not hard) or not prompt.strip():
        return 0
    if deep or _STAKES.search(prompt):
        return 4
    if hard:
        return 3
    if _COMMAND.match(prompt):
        return 0
    return 1 if _SMALL.search(prompt) else ORDINARY
