"""Secrets that their own shape gives away."""

import re
from collections.abc import Iterator

_KEY_BLOCK = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:(?:(?!-----BEGIN ).)*?-----END [A-Z ]{1,50}-----|(?:(?:[\s\"']|\\[rn])*+[\w+/=:,-]{12,}+)++)",
    re.DOTALL,
)
_RUN = re.compile(r"[A-Za-z0-9_+/.:~=-]{16,}")
_VENDOR = re.compile(
    r"(?:AKIA|ASIA)[A-Z0-9]{12,}|(?:gh[pousr]|github_pat|shp(?:at|ca|pa|ss)|whsec|do[opr]_v1|lin_api|figd)_\w{16,}"
    r"|(?:glpat|glrt|gldt|xox[a-z]|GOCSPX|AGE-SECRET-KEY|tskey|sk-ant|sk-proj|sq0(?:atp|csp))-[\w-]{10,}"
    r"|(?:AIza|ya29\.|pypi-Ag|ATATT)[\w=-]{20,}|eyJ(?![A-Z]{2})[\w-]{8,}+(?:\.[\w-]++)*|(?<=/services/)T\w+/B\w+/\w+"
    r"|(?<=/api/webhooks/)\d+/[\w-]+|(?<!\d)\d{8,10}:AA[\w-]{30,}"
    # These are short enough to end a word, or to start a name such as npm_config_registry.
    r"|(?<![A-Za-z])(?:[spr]k_(?:live|test)_\w{8,}|SG\.[\w-]{16,30}\.[\w-]{16,}|(?:SK|dapi|key-)[0-9a-f]{32}"
    r"|(?:(?:sk|xai|xapp|pplx|nvapi)-|(?:npm|hf|sbp|gsk|r8|ntn|dckr_pat|pscale_pw|glsa)_|hv[sb]\.|dp\.(?:st|pt)\.)"
    r"(?=[\w-]{0,40}(?:\d|[a-z][A-Z]))[\w-]{16,})"
)
_CANDIDATE = re.compile(r"[A-Za-z0-9_+/-]{20,}={0,2}")
_UNBROKEN = re.compile(r"[A-Za-z0-9_+]{28,}={0,2}")
_WORDLIKE = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}|\d{4,}|[_/-]")
_CAPITALS, _DIGITS = re.compile(r"[A-Z]+"), re.compile(r"\d+")


def spans(text: str) -> Iterator[tuple[int, int]]:
    yield from (found.span() for found in _KEY_BLOCK.finditer(text))
    for run in _RUN.finditer(text):
        if (word := run[0]).islower() and not _DIGITS.search(word):
            continue
        yield from (found.span() for found in _VENDOR.finditer(text, *run.span()))
        if len(_CAPITALS.findall(word)) >= 4:
            yield from (found.span() for found in _CANDIDATE.finditer(text, *run.span()) if _is_random(found[0]))
            yield from (found.span() for found in _UNBROKEN.finditer(text, *run.span()) if _is_mixed(found[0]))


def _is_random(word: str) -> bool:
    """Names and paths are mostly words. Commit ids and other hexadecimal have only one case."""
    return len(_CAPITALS.findall(word)) >= 4 and not word.isupper() and len(_WORDLIKE.sub("", word)) > 0.42 * len(word)


def _is_mixed(word: str) -> bool:
    return len(_DIGITS.findall(word)) >= 3 and len(_CAPITALS.findall(word)) >= 4 and not word.isupper()
