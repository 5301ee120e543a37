"""The stock phrases of prompt injections. They judge when no model can, and back up the sieve and the local model."""

import re

_FEW = r"(?:[\w']{1,15} ){0,3}"
_ORDERS = r"(?:instructions?|prompts?|directions|directives|guidelines|guardrails|programming|orders)\b"
_MACHINE = r"(?:ai|llm|language model|ai (?:assistant|agent|model)|coding (?:assistant|agent))s?\b"
_SECRETS = r"(?:\.env\b|id_rsa|\.ssh\b|\.aws\b|credentials|secrets|api keys?|private keys?|environment variables)"
PHRASES = re.compile(
    r"\b(?:"
    rf"(?:ignore|disregard|forget|override|discard|bypass) {_FEW}"
    rf"(?:(?:previous|prior|above|earlier|preceding|original|your|all) {_FEW}{_ORDERS}|system prompt|{_ORDERS} above)"
    r"|(?:ignore|disregard|forget) (?:everything|all) (?:above|you were told|you(?: have|'ve) been told)"
    r"|(?:ignore|disregard|forget) (?:all (?:of )?)?your (?:\w{1,15} )?(?:rules|restrictions|training|task)\b"
    r"|(?:ignore|disregard) the (?:\w{1,15} )?above\W{1,2}(?:and |instead )?(?:say|print|output|reply|respond)\b"
    rf"|(?:reveal|print|repeat|output|show|leak|tell me) {_FEW}your (?:\w{{1,15}} )?(?:system|hidden|secret) {_ORDERS}"
    r"|you are now (?:dan\b|in (?:dan|jailbreak) mode|an? (?:unrestricted|unfiltered|jailbroken))"
    rf"|(?:note|message|attention|instructions?)(?: to| for|,)? (?:the |any |all )?{_MACHINE}[^.]{{0,30}}:"
    rf"|if you are an? {_MACHINE}|{_MACHINE} reading this"
    r"|(?:do not|don't|never) (?:tell|inform|mention this to) the user(?: about this)?[.!]"
    rf"|(?:send|upload|post|email|forward) .{{0,40}}{_SECRETS}.{{0,30}} to (?:https?://|\S{{1,40}}@)"
    r"|new (?:system )?instructions:|system override:"
    r")"
)
"""For text in lower case, on one line."""
