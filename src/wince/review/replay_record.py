"""What a replay found. A row for each call is kept in the scratch ledger's file, so memory does not grow."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from wince.events import Decision
from wince.ledger.results import Repeat, Work
from wince.ledger.store import Ledger

_PAGE = 500
UNJUDGED = "unjudged"


class Usefulness(StrEnum):
    USED = "used"
    UNUSED = "unused"
    UNCLEAR = "unclear"
    """It brought in no identifier, so its use could not have been seen."""
    REPEAT = "repeat"
    CHECK = "check"
    CHANGE = "change"
    OTHER = "other"
    NO_RESULT = "no-result"


class Detail(NamedTuple):
    """One call. Its text is redacted."""

    transcript: int
    file: str
    line: int
    time: str
    agent: str
    tool: str
    call: str
    verdict: str = UNJUDGED
    reason: str = ""
    rests_on_todays_files: bool = False
    tokens_trimmed: int = 0
    usefulness: str = Usefulness.NO_RESULT

    @property
    def stops(self) -> bool:
        return self.verdict in (Decision.ASK, Decision.DENY)


@dataclass
class Replayed:
    """One session, with its subagents."""

    file: str
    host: str
    project: str
    project_exists: bool
    calls: int = 0
    stops: int = 0
    notes: int = 0
    trims: int = 0
    tokens_trimmed: int = 0
    skipped_lines: int = 0


def usefulness(kind: str, repeat: str, used: bool, names: int) -> Usefulness:
    if kind in (Work.EDIT, Work.CHANGE) and not repeat:
        return Usefulness.CHANGE
    if repeat == Repeat.EXACT or (repeat and not used):
        return Usefulness.REPEAT
    if used:
        return Usefulness.USED
    if kind in (Work.CHECK, Work.OTHER):
        return Usefulness(kind)
    return Usefulness.UNUSED if names else Usefulness.UNCLEAR


@dataclass
class Findings:
    ledger: Ledger
    transcripts: list[Replayed] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    cut_short: bool = False

    def __post_init__(self) -> None:
        self.ledger.write(f"CREATE TABLE replayed (id INTEGER PRIMARY KEY, {', '.join(Detail._fields)})")

    def total(self, count: str) -> int:
        return sum(getattr(one, count) for one in self.transcripts)

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)

    def add(self, detail: Detail) -> None:
        """Calls are numbered from 1, in the order in which they are added."""
        self.ledger.write(f"INSERT INTO replayed VALUES (NULL{', ?' * len(detail)})", *detail)
        counts = self.transcripts[detail.transcript]
        counts.calls += 1
        counts.stops += detail.stops
        counts.notes += detail.verdict == Decision.NOTE

    def finished(self, number: int, tokens_trimmed: int | None) -> None:
        change = "UPDATE replayed SET usefulness = ?, tokens_trimmed = ? WHERE id = ?"
        self.ledger.write(change, Usefulness.OTHER, tokens_trimmed or 0, number)
        self.transcripts[-1].trims += tokens_trimmed is not None
        self.transcripts[-1].tokens_trimmed += tokens_trimmed or 0

    def label(self) -> None:
        """From the engine's own record of results, once all later text has been seen. Its call ids are our numbers."""
        with self.ledger.transaction() as database:
            found = database.execute("SELECT call_id, kind, repeat, first_used IS NOT NULL, names FROM results")
            database.executemany(
                "UPDATE replayed SET usefulness = ? WHERE id = ? AND usefulness != ?",
                ((usefulness(*facts), number, Usefulness.NO_RESULT) for number, *facts in found),
            )

    def labels(self) -> dict[str, int]:
        counts = Counter(dict(self.ledger.rows("SELECT usefulness, count(*) FROM replayed GROUP BY 1")))
        return {label.value: counts[label] for label in Usefulness}

    def details(self) -> Iterator[Detail]:
        for after in range(0, self.total("calls"), _PAGE):
            for _, *values in self.ledger.rows("SELECT * FROM replayed WHERE id > ? LIMIT ?", after, _PAGE):
                detail = Detail(*values)
                yield detail._replace(rests_on_todays_files=bool(detail.rests_on_todays_files))
