"""Stats and the report, as lines for a terminal. Users' text goes in as `Text`, never as markup."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rich.console import Console
from rich.text import Text

from wince.review.wording import ANSWERS, counted, coverage, latest, line, moment, place, rounded

Figures = Mapping[str, Any]
COLOURS = {"pass": "green", "note": "cyan", "ask": "bold yellow", "deny": "bold red"}
_MOST_LISTED = {"stop": 10, "close call": 5}
_TELLS_APART = ("project", "call", "verdict", "reason", "answer")


def show(lines: Iterable[Text | str], console: Console | None = None) -> None:
    """Long lines are left for the terminal to wrap, so that a command can be copied whole."""
    console = console or Console()
    for one in lines:
        console.print(Text(one) if isinstance(one, str) else one, soft_wrap=True)


def heading(title: str, detail: str = "") -> Text:
    return Text.assemble("\n", (title, "bold"), f"  {detail}" if detail else "")


def nothing_recorded(figures: Figures) -> str:
    where = line(coverage(figures["days"], figures["project"]))
    return f"No calls were recorded in {where}. `wince init` adds the hooks, and `wince replay` judges past sessions."


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def stats_lines(figures: Figures) -> Iterator[Text | str]:
    latency, overrides, asks = figures["latency_ms"], figures["overrides"], dict(figures["asks"])
    watched = asks.pop("watched")
    yield Text(f"{counted(figures['calls'], 'call')} in {line(coverage(figures['days'], figures['project']))}", "bold")
    yield f"Decisions  {_counts(figures['decisions'])}"
    if any((repeats := figures["repeats"]).values()):
        yield f"Repeats    {repeats['noted']:,} pointed out, {repeats['refused']:,} refused (counted above as deny)"
    if figures["calls"]:
        times = f"p50 {latency['p50']:.1f} ms, p95 {latency['p95']:.1f} ms"
        yield f"Latency    {times} (the engine's time, without starting the hook)"
    yield (
        f"Overrides  {sum(overrides.values()):,}: {overrides['repeats']:,} forced or repeated by the agent, "
        f"{overrides['allowances']:,} by your allowances, {overrides['approved_earlier']:,} by an earlier approval"
    )
    yield f"Asks       {_counts(asks)}" + (f", {watched:,} {ANSWERS['watched']}" if watched else "")


def report_lines(figures: Figures) -> Iterator[Text | str]:
    yield from stats_lines(figures)
    yield from _near_misses(figures)
    yield heading("Polling loops", "" if figures["polling_loops"] else "none")
    for loop in figures["polling_loops"]:
        cycle = " (in a cycle)" if loop["kind"] == "cycle" else ""
        yield f"  {counted(loop['repeats'], 'repeat'):>12}  {line(loop['call'])}{cycle}"

    dead = figures["dead_weight"]
    share = f"{dead['tokens'] / max(1, dead['of_tokens']):.0%} of tool output"
    yield heading(
        "Dead weight", f"an estimated {rounded(dead['tokens'])} tokens, {share}, were never referred to again"
    )
    yield heading("Largest unused sources", "in estimated tokens" if figures["unused_sources"] else "none")
    for source in figures["unused_sources"]:
        times = f" ({source['results']:,} times)" if source["results"] > 1 else ""
        yield f"  {source['tokens']:>12,}  {line(source['source'])}{times}"
    efforts = {level: count for level, count in figures["effort_levels"].items() if count}
    yield heading("Effort levels", _counts(efforts) or "no prompt was routed")
    yield from _savings(figures)
    yield Text(f"\n{figures['estimates']} `wince why ID` explains a verdict, and --html writes a page.", "dim")


def _near_misses(figures: Figures) -> Iterator[Text | str]:
    yield heading(
        "Near misses", f"{counted(figures['stops'], 'stop')}, {counted(figures['close_calls'], 'close call')}"
    )
    for kind, total in (("stop", figures["stops"]), ("close call", figures["close_calls"])):
        alike: dict[tuple[str, ...], list[Figures]] = {}
        for one in figures["near_misses"]:
            if one["kind"] == kind:
                alike.setdefault(tuple(one[key] for key in _TELLS_APART), []).append(one)
        listed = list(alike.values())[: _MOST_LISTED[kind]]
        for one, *earlier in listed:
            about = [moment(one["time"]), line(place(one["project"])), ANSWERS.get(one["answer"], "")]
            about += [f"and {counted(len(earlier), 'time')} before"] if earlier else []
            yield Text.assemble(
                (f"{one['id']:>6}  ", "bold"),
                (f"{one['verdict']:4}", COLOURS.get(one["verdict"], "")),
                f"  {line(one['call'])}  ",
                (", ".join(filter(None, about)), "dim"),
            )
            yield f"{'':14}{line(one['reason'], 400)}"
        if more := total - sum(map(len, listed)):
            yield Text(f"{'':14}and {counted(more, f'earlier {kind}')}", "dim")


def _savings(figures: Figures) -> Iterator[Text | str]:
    saved, collapse = figures["tokens_saved"], figures["collapse"]
    yield heading("Tokens saved", f"an estimated {saved['total']:,}")
    yield f"  {saved['by_trimming']:>12,}  by trimming {counted(saved['trimmed_results'], 'result')}"
    yield f"  {saved['by_refusing_repeats']:>12,}  by refusing repeats"
    if unsaved := saved["not_trimmed_in_watch_mode"]:
        yield f"  {unsaved:>12,}  more would have been trimmed, outside watch mode"
    if collapse["could_save"]:
        yield (
            f"  Apart from that, where a host allows collapse, it could save an estimated "
            f"{rounded(collapse['could_save'])} of the {rounded(collapse['input_tokens'])} input tokens "
            f"in {latest(collapse['sessions'])}."
        )
    if figures["projection"]:
        yield heading(
            "Projected bill", f"estimated at ${figures['price']:g} a million input tokens, with prompt caching"
        )
    for row in figures["projection"]:
        plain, lean = row["dollars"]["cached"], row["dollars"]["cached_collapsed"]
        yield f"  {row['steps']:>6} steps  ${plain:,.2f}, or ${lean:,.2f} with collapse"
