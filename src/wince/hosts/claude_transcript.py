"""The user's own words in Claude Code's transcripts and tool results. Unknown lines are skipped."""

import json
import re
from pathlib import Path

from wince.hosts.tail import marked_lines

_MAX_BYTES = 32_000_000
_REFUSAL = re.compile(r"The user doesn't want to proceed with this tool use\..{0,300}?the user said:\s*(.+)", re.DOTALL)


def is_refusal(result: str) -> bool:
    return result.startswith("The user doesn't want to proceed with this tool use.")


def refusal_comment(result: str) -> str:
    comment = _REFUSAL.match(result)
    return comment[1].split("\n\nNote:")[0].strip() if comment else ""


def prompts(transcript: Path) -> list[str]:
    return list(filter(None, map(_prompt, marked_lines(transcript, _MAX_BYTES, b'"promptSource"'))))


def _prompt(line: bytes) -> str:
    try:
        row = json.loads(line)
        if row["type"] != "user" or row["promptSource"] not in ("typed", "sdk"):
            return ""
        if row.get("isMeta") or row.get("isCompactSummary") or row.get("isSidechain"):
            return ""
        content = row["message"]["content"]
        text: str = content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)
    except (ValueError, KeyError, TypeError, AttributeError):
        return ""
    return "" if text.startswith(("<command-", "<local-command-", "<task-notification>")) else text
