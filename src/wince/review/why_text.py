"""An explanation, as lines for a terminal."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich.text import Text

from wince.redact import printable
from wince.review.explanation import STANDINGS, flat
from wince.review.terminal import COLOURS, heading
from wince.review.wording import ANSWERS, line, moment, place

_WIDTH = 1_000


def _field(name: str, value: Text | str) -> Text:
    return Text.assemble((f"  {name:10}", "dim"), line(value, _WIDTH) if isinstance(value, str) else value)


def _chances(probabilities: Mapping[str, float]) -> Text:
    top = max(probabilities.values(), default=0)
    parts = [
        Text(f"{line(name)} {chance:.2f}", "bold" if chance == top else "") for name, chance in probabilities.items()
    ]
    return Text("  ").join(parts)


def why_lines(account: Mapping[str, Any]) -> Iterator[Text | str]:
    if account["verdict"]:
        yield from _verdict(account)
    for judgment in account["judgments"]:
        yield heading("Judgment", f"{judgment['x_id']}, by {line(judgment['model'])}")
        yield _field("question", flat(judgment["question"]))
        if judgment["state"] != account.get("reason"):
            yield _field("state", flat(judgment["state"]))
        yield _field("answer", _chances(judgment["probabilities"]))
        yield _field("outcome", judgment["outcome"] or "not known yet")
    yield heading("If this was wrong")
    for remedy in account["remedies"]:
        yield f"  {line(remedy['when'])}{':' if remedy['command'] else '.'}"
        if remedy["command"]:
            yield Text(f"    {printable(remedy['command'])}", "cyan")


def _verdict(account: Mapping[str, Any]) -> Iterator[Text | str]:
    yield Text.assemble(
        (account["verdict"], COLOURS.get(account["verdict"], "")), "  ", (printable(account["call"]), "bold")
    )
    about = [f"verdict {account['id']}", moment(account["time"]), place(account["project"])]
    about += [f"{account['milliseconds']:.0f} ms", ANSWERS.get(account["answer"], "")]
    yield Text(line(", ".join(filter(None, about)), _WIDTH), "dim")
    yield line(account["reason"], 2 * _WIDTH) or "Nothing spoke against it."
    if account["prompt"]:
        yield heading("You had said", line(account["prompt"], _WIDTH))
    for effect in account["effects"]:
        yield heading("Effect", line(effect["does"], _WIDTH))
        facts = {"facts": f"kind {effect['kind']}, risk {effect['risk']}", "targets": ", ".join(effect["targets"])}
        facts |= {"hidden in": effect["via"], "loses": effect["loss"]}
        yield from (_field(name, value) for name, value in facts.items() if value)
        for sentence in effect["sentences"]:
            yield _field("sentence", f'"{sentence["text"]}" ({sentence["source"]}, id {sentence["rule"]})')
            yield _field("", _chances(sentence["probabilities"]))
        if opinion := effect["opinion"]:
            yield _field("model", Text.assemble(f"{line(opinion['model'])}: ", _chances(opinion["probabilities"])))
        yield _field("finding", f"{effect['standing']}: {STANDINGS.get(effect['standing'], '')}")
    if not account["effects"]:
        yield heading("Effects", "none to judge")
    for check in account["checks"]:
        yield heading("Check")
        yield from (_field(line(f"{name} ").replace("_", " ") + " ", flat(value)) for name, value in check.items())
