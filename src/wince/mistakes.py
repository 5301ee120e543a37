"""Names the usual reasons why a file that a person saved is not valid JSON or TOML."""

import json
import re

_CAUSES = (
    (r"```", "a Markdown fence stands around it"),
    (r"//|/\*|#", "JSON has no comments"),
    (r"[“”‘’]", "a quotation mark is curly"),
    (r"'", "JSON needs double quotes"),
    (r"\xa0", "a space is a no-break space"),
)


def in_json(error: Exception) -> str:
    """The parser's words and place, after the cause if that is a usual one."""
    if not isinstance(error, json.JSONDecodeError):
        return "it is nested too deep" if isinstance(error, RecursionError) else str(error)
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos : error.pos + 200]
    cause = next((cause for start, cause in _CAUSES if re.match(start, after)), "")
    if re.match(r",?\s*[]}]", after) and "," in (before[-1:], after[:1]):
        cause = "a comma follows the last item"
    elif not error.doc.strip():
        return "it is empty"
    return f"{cause}: {error}" if cause else str(error)


def in_toml(error: Exception, text: str) -> str:
    """The parser's words, and the line itself, which shows a fence or a missing quote."""
    place = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
    return f"{error}, in `{line[:60]}`" if line else str(error)
