"""A judgment as text. Everything stored goes through `plain`, and into a `Text`, which reads no markup."""

import time
from collections.abc import Iterator, Mapping

from rich.text import Text

from wince.decision.questions import Choice, Noul, Question, as_text
from wince.ledger.judgments import Judgment
from wince.redact import printable
from wince.review.explorer.listing import Filter, counted

COLUMNS = {"From": 10, "Answer": 12, "P": 4, "Outcome": 12, "Question and state": None}
_MOST_OPTIONS, _EXCERPT, _IN_A_ROW = 10, 1000, 160
_LABEL, _BAR = 60, 10


def plain(text: str, most: int | None = None) -> str:
    """On one line."""
    line = " ".join(printable(text).split())
    return line if most is None or len(line) <= most else f"{line[: most - 1]}…"


def heading(chosen: Filter, total: int, resolved: int) -> Text:
    filters = [f"model: {chosen.model or 'all'}", f"provenance: {chosen.provenance or 'all'}"]
    filters += ["unresolved only"] * chosen.unresolved
    return Text.assemble((counted(total, resolved), "bold"), *(f"   {plain(one)}" for one in filters))


def name_of(question: Question, option: str) -> str:
    if isinstance(question, Noul):
        return "yes" if option == "true" else "no"
    return plain(option) if isinstance(question, Choice) else f"{option} {_meaning(question, option)}"


def described(question: Question, option: str) -> str:
    meaning = _meaning(question, option) if isinstance(question, Noul | Choice) else ""
    return f"{name_of(question, option)}: {meaning}" if meaning else name_of(question, option)


def _meaning(question: Question, option: str) -> str:
    return plain(as_text(question.descriptions[question.options.index(option)]), _IN_A_ROW)


def asked(question: Question) -> str:
    return plain(as_text(question.instructions) or as_text(question.criteria))


def _state(judgment: Judgment) -> str:
    if isinstance(judgment.state, Mapping):
        return "\n".join(f"{key}: {as_text(value)}" for key, value in judgment.state.items())
    return as_text(judgment.state)


def _outcome(judgment: Judgment) -> Text:
    if judgment.outcome is None:
        return Text("agent's only" if judgment.agent_outcome else "", "dim")
    mark, colour = ("✓", "green") if judgment.outcome == judgment.answer else ("✗", "red")
    return Text(f"{mark} {name_of(judgment.question, judgment.outcome)}", colour)


def cells(judgment: Judgment) -> list[Text]:
    row = [
        Text(plain(judgment.provenance)),
        Text(name_of(judgment.question, judgment.answer), "dim" if judgment.abstained else ""),
        Text(f"{max(judgment.probabilities):.2f}"),
        _outcome(judgment),
        Text.assemble(plain(asked(judgment.question), _IN_A_ROW), " ", (plain(_state(judgment), _IN_A_ROW), "dim")),
    ]
    for cell, width in zip(row, COLUMNS.values(), strict=True):
        cell.truncate(width or _IN_A_ROW, overflow="ellipsis")
    return row


def story(judgment: Judgment) -> Text:
    """What was asked, and about what."""
    state = _state(judgment).replace("\r\n", "\n")
    excerpt = printable(state[:_EXCERPT]) + "…" * (len(state) > _EXCERPT)
    return Text.assemble((asked(judgment.question), "bold"), "\n\n", excerpt)


def verdict(judgment: Judgment) -> Text:
    """What was answered, and what became of it."""
    question, outcome, agents = judgment.question, judgment.outcome, judgment.agent_outcome
    lines = [Text.assemble("Outcome: ", _outcome(judgment) if outcome else ("unresolved", "yellow"))]
    if agents:
        lines.append(Text(f"The agent reported: {name_of(question, agents)}"))
    calibration = judgment.calibration and f"calibration {judgment.calibration.partition('@')[0]}"
    about = (judgment.model, judgment.provenance, calibration, "abstained" * judgment.abstained)
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(judgment.time))
    footnotes = (", ".join(filter(None, about)), f"{when}, id {judgment.id}")
    return Text("\n").join([*lines, *_distribution(judgment), Text(), *(Text(plain(one), "dim") for one in footnotes)])


def by_probability(judgment: Judgment) -> list[tuple[str, float]]:
    return sorted(zip(judgment.question.options, judgment.probabilities, strict=True), key=lambda one: -one[1])


def _distribution(judgment: Judgment) -> Iterator[Text]:
    question = judgment.question
    in_order = list(zip(question.options, judgment.probabilities, strict=True))
    shown = by_probability(judgment)[:_MOST_OPTIONS] if isinstance(question, Choice) else in_order
    for option, chance in shown:
        bar, style = "█" * round(chance * _BAR), "bold" if option == judgment.answer else ""
        yield Text.assemble(
            f"{chance:.2f} ",
            (bar, "cyan"),
            ("·" * (_BAR - len(bar)), "dim"),
            " ",
            (plain(described(question, option), _LABEL), style),
        )
    if more := len(in_order) - len(shown):
        yield Text(f"and {more} more", "dim")
