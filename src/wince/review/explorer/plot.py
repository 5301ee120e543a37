"""Predicted against observed, in characters. It fits a terminal of 80 by 24."""

from collections.abc import Sequence

from rich.text import Text

from wince.decision.curves import BINS, Bin

_COLUMN, _MARGIN, _STEPS = 6, 10, 10
_NOTHING = "No outcomes of yours for this filter yet. Press Tab, and resolve some judgments with y and n."
_LEGEND = (
    "● is a bin, and the dots are where a calibrated model would be. Predicted is\n"
    "P(yes) for yes or no, and otherwise the probability of the likeliest option."
)


def plot(bins: Sequence[Bin]) -> Text:
    if not bins:
        return Text(_NOTHING)
    count, places = sum(one.count for one in bins), {round(one.low * BINS): one for one in bins}
    lines = [Text(f"Calibration: predicted against observed, {count} outcome{'s' * (count != 1)}", "bold")]
    lines += [_row(step, places) for step in range(_STEPS, -1, -1)]
    lines.append(Text(" " * (_MARGIN - 1) + "└" + "─" * (_COLUMN * BINS), "dim"))
    for label, form in {"predicted": ".2f", "observed": ".2f", "count": "d"}.items():
        figures = (format(getattr(places[place], label), form) if place in places else "-" for place in range(BINS))
        lines.append(Text(label.ljust(_MARGIN) + "".join(one.center(_COLUMN) for one in figures)))
    return Text("\n").join([*lines, Text(), Text(_LEGEND, "dim")])


def _row(step: int, places: dict[int, Bin]) -> Text:
    width = _COLUMN * BINS
    marks: list[str | tuple[str, str]] = [" "] * width
    marks[round(step / _STEPS * (width - 1))] = ("·", "dim")
    for one in places.values():
        if round(one.observed * _STEPS) == step:
            marks[round(one.predicted * (width - 1))] = ("●", "bold cyan")
    return Text.assemble((f"{step / _STEPS:.1f} ┤".rjust(_MARGIN), "dim"), *marks)
