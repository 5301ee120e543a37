"""`wince reliability`."""

import json
from typing import Annotated

import typer

from wince.cli.common import say, warn
from wince.storage import data_home


def reliability(
    model: Annotated[str | None, typer.Option(help="Only this model, with or without its version.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one object a curve.")] = False,
) -> None:
    """Show predicted against observed, from your outcomes.

    There is a curve for each model and question.
    """
    from wince.decision.curves import ENOUGH_OUTCOMES
    from wince.decision.questions import Noul, as_text
    from wince.evidence import calibrated
    from wince.evidence.opening import shared_ledger
    from wince.evidence.reliability import curves

    ledger = shared_ledger(data_home())
    found = curves(ledger, model)
    if not found and not as_json:
        others = ", ".join(dict.fromkeys(one.model for one in curves(ledger)))
        remedy = "Give one with `wince resolve ID OUTCOME`, or in `wince judgments`"
        say(
            f"No outcomes of yours for {model}. There are some for {others}."
            if others
            else f"No outcomes of yours yet. {remedy}."
        )
    for curve in found:
        if as_json:
            print(json.dumps(curve.to_wire()))
            continue
        asked = as_text(curve.question.instructions) or as_text(curve.question.criteria)
        effect = "which correct" if curve.corrects else f"of the {ENOUGH_OUTCOMES} needed to correct"
        say(f"{' '.join(asked.split())[:100]} [{curve.model}]")
        say(f"  outcomes: {curve.outcomes}, {effect} later answers")
        say(f"  {'P(yes)' if isinstance(curve.question, Noul) else 'P(likeliest)':12}  predicted  observed  count")
        for one in curve.bins:
            say(f"  {one.low:.1f} to {one.high:.1f}    {one.predicted:9.2f}  {one.observed:8.2f}  {one.count:5}")
    for warning in calibrated.contradictions(ledger, data_home()):
        warn(warning)
