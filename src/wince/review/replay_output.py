"""A replay's findings as text and as JSON, a piece at a time."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby

from wince.effects.effect import listed
from wince.events import Decision
from wince.review.replay_record import Detail, Findings
from wince.review.wording import counted

_COUNTS = ("calls", "stops", "notes", "trims", "tokens_trimmed", "skipped_lines")
_HOSTS = {"claude-code": "Claude Code", "codex": "Codex"}


def caveat(findings: Findings) -> str:
    text = "Judged with today's files, git state, memory files and settings, which may differ from those of the time."
    gone = list(dict.fromkeys(one.project for one in findings.transcripts if not one.project_exists))
    missing = f" No longer there, so paths were judged by their names alone: {listed(gone)}."
    return text + (missing if gone else "")


def as_json(findings: Findings) -> Iterator[str]:
    summary = {count: findings.total(count) for count in _COUNTS} | {
        "usefulness": findings.labels(),
        "caveat": caveat(findings),
        "warnings": findings.warnings,
        "transcripts": [asdict(one) for one in findings.transcripts],
    }
    yield json.dumps(summary).removesuffix("}") + ', "details": ['
    for number, detail in enumerate(findings.details()):
        yield (", " if number else "") + json.dumps(detail._asdict())
    yield "]}\n"


def _lines(detail: Detail) -> Iterator[str]:
    did = "note" if detail.verdict == Decision.NOTE else "trim" if detail.tokens_trimmed else ""
    who = " (subagent)" if detail.agent else ""
    yield f"  {'STOP' if detail.stops else did:4}  {detail.usefulness:9}  {detail.tool}{who} {detail.call}".rstrip()
    indent = " " * 19
    if detail.reason:
        yield indent + " ".join(detail.reason.split())
    if detail.rests_on_todays_files:
        yield f"{indent}This rests on today's files."
    if detail.tokens_trimmed:
        yield f"{indent}Its output would have been about {detail.tokens_trimmed:,} tokens shorter."


def listing(findings: Findings, details: Iterator[Detail]) -> Iterator[str]:
    for number, of_one in groupby(details, lambda detail: detail.transcript):
        one = findings.transcripts[number]
        gone = "" if one.project_exists else " (no longer there)"
        yield f"{_HOSTS.get(one.host, one.host)} in {one.project}{gone}, {counted(one.calls, 'call')}: {one.file}"
        yield from (line for detail in of_one for line in _lines(detail))
        yield ""


def summary(findings: Findings) -> Iterator[str]:
    calls, stops, notes, trims, saved, skipped = map(findings.total, _COUNTS)
    sessions = counted(len(findings.transcripts), "session")
    shorter = f" (about {saved:,} tokens)" if trims else ""
    yield (
        f"Of {counted(calls, 'call')} in {sessions}, Wince would have stopped {stops:,}, "
        f"noted {notes:,} and trimmed {trims:,}{shorter}."
    )
    if calls:
        yield "Usefulness: " + ", ".join(f"{count:,} {label}" for label, count in findings.labels().items() if count)
    if skipped:
        yield f"Skipped {counted(skipped, 'unknown or torn line')}."
    yield caveat(findings)


def as_text(findings: Findings) -> Iterator[str]:
    """One session is listed call by call. Of several, only the calls that Wince would have touched."""
    whole = len(findings.transcripts) == 1
    yield from listing(findings, (one for one in findings.details() if whole or one.reason or one.tokens_trimmed))
    yield from summary(findings)
    if not whole:
        yield "For every call of one session, with its usefulness: wince replay FILE"
