"""Takes secrets out of text before it is written."""

import re

MASK = "[redacted]"
_NAME = r"(?:secret|token|passw(?:or)?d|pwd|passphrase|(?:api|access|private)-?key|credentials?|_key|_pass)"
_VALUE = r"""(?:"[^"\n]{3,}"|'[^'\n]{3,}'|[^\s"'`,;&)]{3,})"""
_WHOLE = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)"
    r"|\b(?:sk|pk|rk)[-_](?:live|test|ant|proj|or)[-_][\w-]{8,}|\bsk-[\w-]{20,}|\b(?:AKIA|ASIA)[A-Z0-9]{12,}"
    r"|\b(?:gh[pousr]|github_pat|npm|hf|shpat|whsec|dop_v1|sbp|gsk)_\w{16,}|\b(?:glpat|xox[a-z]|xapp|pypi)-[\w-]{10,}"
    r"|\bAIza[\w-]{20,}|\bya29\.[\w-]{20,}|\bSG\.[\w.-]{20,}|\beyJ[\w-]{8,}\.[\w-]{4,}[\w.-]*"
    r"|(?<=/services/)T\w+/B\w+/\w+",
    re.DOTALL,
)
_NAME_CUES = ("secret", "token", "pass", "pwd", "key", "credent")
# The first group is kept, and what follows it is masked. A pattern is slow, so it is only tried on text with a cue.
_AFTER_LABEL = (
    (("://",), re.compile(r"(://[^\s/:@]{0,80}:)[^\s/]{1,200}(?=@)")),
    (("bearer", "author"), re.compile(r"(?i)(\b(?:bearer|authorization: ?(?:basic|token))\s+)[\w.~+/=-]{8,}")),
    (
        _NAME_CUES,
        re.compile(
            rf"""(?i)({_NAME}\w{{0,20}}["']?\s{{0,3}}(?::=|=>|[:=])\s{{0,3}})(?![$\[]|process\.env|os\.){_VALUE}"""
        ),
    ),
    (_NAME_CUES, re.compile(rf"(?i)(--[\w-]{{0,20}}{_NAME} )(?![$\[-]){_VALUE}")),
    (_NAME_CUES, re.compile(rf"(?i)((?:password|passphrase|token|secret|key) (?:is|was|to) )(?=\S*\d){_VALUE}")),
    (("password", " by "), re.compile(r"(?i)((?:password|identified by) )'[^']+'")),
    (
        (" -p", " -a "),
        re.compile(
            rf"(\b(?:mysql\w*|mariadb)\b[^\n|;]{{0,200}}? -p|\b(?:sshpass|login)\b[^\n|;]{{0,80}}? -p ?"
            rf"|redis-cli\b[^\n|;]{{0,200}}? -a ){_VALUE}"
        ),
    ),
    (("-u",), re.compile(r"((?:\s-u|--user)[ =]['\"]?[\w.@-]+:)[^\s'\"]+")),
)
_LONG_WORD = re.compile(r"[A-Za-z0-9+_]{28,}={0,2}")


def _unless_wordlike(word: re.Match[str]) -> str:
    """Random keys keep changing between digits and both cases. Identifiers and commit ids do not."""
    text = word[0]
    mixed = len(re.findall(r"\d+", text)) >= 3 and len(re.findall(r"[A-Z]+", text)) >= 4 and text != text.upper()
    return MASK if mixed else text


def redact(text: str) -> str:
    text = _WHOLE.sub(MASK, text)
    folded = text.casefold()
    for cues, pattern in _AFTER_LABEL:
        if any(map(folded.__contains__, cues)):
            text = pattern.sub(lambda found: found[1] + MASK, text)
    return _LONG_WORD.sub(_unless_wordlike, text)


def printable(text: str) -> str:
    """Escape codes and direction overrides stay visible text in a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda found: ascii(found[0])[1:-1], text)
