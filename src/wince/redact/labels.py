"""Secrets that what stands beside them gives away. Patterns read the text in lower case, which is much quicker."""

import re
from collections.abc import Iterator

_PASSWORD = r"passw(?:or)?d|passphrase|passcode|pwd|(?<![a-z])(?:pass|pw)(?![a-z]|: test)"
_SURE = (
    rf"{_PASSWORD}|secret|token|credential"
    r"|(?:api|access|private|encryption|signing|master|license|app|account|auth|service)[ _-]?key"
)
_DOUBTFUL = r"key|auth|sig(?:nature)?|salt|sessionid|session_id|cookie"
_NAME = re.compile(rf"(?:({_SURE})([\w-]{{0,24}}+)|(?:{_DOUBTFUL})(?![\w-]))")
_CUE = re.compile(r"pass|pw|secret|token|credential|key|auth|sig|salt|session|cookie")
_ABOUT_A_SECRET = re.compile(
    r"iz|ary|less|^s[_-]|(?:url|uri|endpoint|path|file|dir|name|type|count|len(?:gth)?|limit|ttl|ids?|env|field|headers?"
    r"|label|hint|usage|error|stdin|_at|_in|rate|through)$"
)
_QUOTE = r"""\\{0,3}["'`]"""
_VALUE = rf"""(?:(?P<quote>{_QUOTE})(?P<quoted>(?:(?!(?P=quote))(?:\\.|.)){{1,2000}}+)|(?P<bare>[^\s"'`]{{1,2000}}+))"""
_GIVEN = re.compile(
    rf"(?:(?:{_QUOTE}\]?)?[ \t]{{0,20}}(?:(?::[ \w|\[\]&]{{1,30}}|\ string\ )?=(?:>|=?=)?|:=?(?!:))[ \t]{{0,20}}"
    rf"|(?P<loose>>|(?:{_QUOTE})?[,\s]{{1,40}}+(?:{_QUOTE})?value(?:{_QUOTE})? ?[:=] ?|{_QUOTE},\s{{0,20}}"
    rf"|(?:(?: (?:for|of)(?: \S{{1,30}}){{1,4}}?)? (?:is|was|to|be):?)?[ \t]{{1,20}}))"
    rf"(?:[bfr](?=[\"']))?{_VALUE}"
)
_BLOCK = re.compile(r"[|>][+-]?\r?\n([ \t]+)(\S.*(?:\n\1.*)*+)")
_AFTER_VALUE = re.compile(r"&&|\|\||[&;,][\w.-]{1,40}=|</|\\[nr]|\x1b|\)[.:\[)]|[,;.)}\]\\]{1,8}$")
_NO_VALUE = re.compile(
    r"\$[{(A-Za-z_]|\{\{|\{[\w.]*\}|[<\[(]|%[\w(]{1,30}[%)]|\*+$|(?:true|false|none|null|nil|undefined|\W{1,3}|..?)$"
)
_CODE = re.compile(
    r"[a-z_&*!][\w.:?>-]{0,80}(?:[(\[]|<(?!/))|[a-z_]+(?:\??\.[a-z_]+)+\W*$|[{-]"
    r"|(?:str|string|int|bool|boolean|number|bytes|any|optional|await|new|self|this|lambda|required|bearer|basic)\W*$"
)
_SETTING = re.compile(
    r"(?:(?:^|\s)-[\w-]*|\b(?:env|set|setx|setenv|set -\w+) \S*|\blogin \S+\s+|\b(?:with|user \S+) )$"
)
_OPTION = r"[^\n|;&]{0,200}? "
# Each with the words that it cannot do without, since trying a pattern is far slower than looking for a word.
_PHRASES = tuple(
    (cues.split("|"), re.compile(pattern))
    for cues, pattern in (
        ("://", r"://[^\s/:@]{0,80}:(?!\d{1,5}/)(?P<bare>[^\s\"'@]{1,200}+(?:@[^\s\"'@/]{1,60})*)@"),
        ("://", r"://(?P<bare>[\w-]{20,200})@"),
        ("bearer", r"bearer\s(?P<bare>(?=[a-z]*[^a-z\s])[\w.~+/=-]{8,})"),
        (
            "authorization",
            rf"authorization(?:{_QUOTE})?\]?\s?[:=,]\s?(?:{_QUOTE})?(?:[a-z]+ )?(?P<bare>[\w.~+/=:-]{{8,}}+)(?!\()",
        ),
        ("cookie", rf"cookie(?:{_QUOTE})?[:= ]\s?(?:{_QUOTE})?(?P<quoted>[\w.-]{{1,60}}=[^\n\"']+)"),
        ("identified", rf"identified (?:with \w+ )?by (?=[\"'`]|\S{{0,40}}[\d;]){_VALUE}"),
        ("mysql|mariadb", rf"(?:mysql|mariadb){_OPTION}-p(?![\d ]){_VALUE}"),
        (" -p", rf"(?:sshpass|login|mongo\w*|sqlcmd|zip)\b(?:{_OPTION}| )-p ?{_VALUE}"),
        ("redis-cli", rf"redis-cli(?:{_OPTION}| )(?:-a|auth) {_VALUE}"),
        ("htpasswd", rf"htpasswd -\w*b\w* \S+ \S+ {_VALUE}"),
        ("storepass|keypass", rf"-(?:store|key)pass {_VALUE}"),
        ("secret", rf"secrets? (?:set|put|add)\b{_OPTION}(?:--body|--value|-b)[ =]{_VALUE}"),
        (
            "stdin|sudo -s|chpasswd",
            rf"(?:echo|printf) (?:-n )?{_VALUE}[\"']? ?\|[^\n|]{{0,120}}(?:-stdin|sudo -s|chpasswd)",
        ),
        ("curl|wget|http", r"\s(?:-u ?|--user[ =]|--auth[ =])['\"]?[\w.@-]{1,80}:(?P<bare>[^\s'\"]+)"),
        ("curl", r"\s-b ['\"]?(?P<bare>[\w.-]{1,60}=[^\s'\"]+(?: [\w.-]{1,60}=[^\s'\"]+)*)"),
    )
)
_ASCII_LOWER = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz")


def names_secret(key: str) -> bool:
    """Whether all that lies under this key of an object is a secret."""
    name = re.sub(r"[\s.-]", "_", key[-60:].lower())
    sure = any(found[1] and not _ABOUT_A_SECRET.search(found[2]) for found in _NAME.finditer(name))
    return sure or bool(re.search(r"(?:authorization|cookies?|_key|(?<![a-z])auth)$", name))


def spans(text: str) -> Iterator[tuple[int, int]]:
    lower = text.lower() if text.isascii() else text.translate(_ASCII_LOWER)
    yield from _named(lower)
    for cues, pattern in _PHRASES:
        for found in pattern.finditer(lower) if any(map(lower.__contains__, cues)) else ():
            start, end = found.span("quoted" if found.groupdict().get("quoted") else "bare")
            if not _NO_VALUE.match(lower[start:end]):
                yield start, end


def _named(text: str) -> Iterator[tuple[int, int]]:
    done = 0
    for cue in _CUE.finditer(text):
        if cue.start() < done:
            continue
        # The word before `key` says whether it is a secret.
        name = _NAME.search(text, max(0, cue.start() - 11), cue.end()) if cue[0] == "key" else cue
        name = name and _NAME.match(text, name.start() if name.end() == cue.end() else cue.start())
        if name and not _ABOUT_A_SECRET.search(name[2] or "") and (span := _value_after(name, text)):
            done = span[1]
            yield span


def _value_after(name: re.Match[str], text: str) -> tuple[int, int] | None:
    if not (given := _GIVEN.match(text, name.end())):
        return None
    start, end = given.span("quoted" if given["quoted"] else "bare")
    if name[1] and given["bare"] and (block := _BLOCK.match(text, start)):
        return block.span(2)
    if _NO_VALUE.match(text, start, end) or (given["bare"] and _CODE.match(text, start, end)):
        return None
    if given["bare"] and (rest := _AFTER_VALUE.search(text, start, end)):
        end = rest.start()
    value, loose = text[start:end], given["loose"]
    if not value or _NO_VALUE.match(value) or (given["bare"] and _CODE.match(value)):
        return None
    is_password = bool(name[1] and re.fullmatch(_PASSWORD, name[1]))
    if re.search(r"\d", value) and re.search(r"[a-z]", value) and " " not in value:
        is_secret = len(value) >= (6 if is_password else 12 if loose or not name[1] else 8)
        if is_secret and not (loose and re.search(r"^[~./]|\.[a-z]{1,4}$|^\w+/", value)):
            return start, end
    if not name[1] or (re.fullmatch(r"[\d_.]+", value) and not is_password and len(value) < 10):
        return None
    if loose:
        is_literal = name[1] == "password" and given["quote"] in ("'", '"') and "," not in loose  # as in SQL
        is_setting = _SETTING.search(text, max(0, name.start() - 40), name.start())
        return (start, end) if loose == ">" or "value" in loose or is_literal or is_setting else None
    # `password=password` passes a variable on, and "the secret: ask first" is a sentence.
    is_variable = given["bare"] and re.fullmatch(r"[a-z_]+", value) and _CUE.search(value)
    goes_on = given["bare"] and value.isalpha() and given[0][0] == ":" and re.match(r" [a-z]", text[end : end + 2])
    return None if is_variable or (goes_on and not is_password) else (start, end)
