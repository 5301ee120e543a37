"""The report as one HTML file that needs nothing else."""

import base64
import hashlib
import time
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from wince import __version__
from wince.context.collapse import CACHE_READ, CACHE_WRITE
from wince.ledger import verdicts
from wince.ledger.period import Period
from wince.ledger.store import Ledger
from wince.redact import printable
from wince.review import explanation, wording
from wince.review.page import plots
from wince.review.report import Recent, Report

_MOST_PLAYED = 400


def _asset(name: str) -> dict[str, str]:
    """With the digest by which the page's policy lets it, and nothing else, run."""
    text = files(__name__).joinpath(name).read_text("utf-8")
    return {"text": text, "digest": f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"}


def _play(ledger: Ledger, period: Period, recent: Recent) -> dict[str, Any]:
    judged = verdicts.of_session(ledger, recent.session, _MOST_PLAYED, period.since)
    turns = [one.turn for one in judged] or [0]
    prompts = verdicts.prompts(ledger, recent.session, min(turns), max(turns))
    plot = plots.tokens_by_step(recent.usage) if recent.usage else None
    results = {one.call_id: one for one in recent.results if one.call_id}
    usage = {one.step: one for one in recent.usage}
    steps, place = [], 0.0
    for one in judged:
        result = results.get(one.call_id)
        place = plot.places[result.step] if plot and result else place
        about = {"result": result, "usage": result and usage[result.step], "place": place}
        steps.append(explanation.explained(one, prompts.get(one.turn, "")) | about)
    return {"recent": recent, "steps": steps, "plot": plot, "opening": next(iter(prompts.values()), "")}


def page(ledger: Ledger, period: Period, report: Report) -> str:
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    filters = (wording.counted, wording.rounded, wording.moment, wording.place, wording.line, wording.latest)
    environment.filters |= {function.__name__: function for function in (*filters, explanation.flat)}
    environment.globals |= {"ANSWERS": wording.ANSWERS, "STANDINGS": explanation.STANDINGS}
    plays = [_play(ledger, period, recent) for recent in report.recent]
    return environment.get_template("report.html").render(
        report=report.figures,
        coverage=wording.coverage(report.figures["days"], period.project),
        plays=plays,
        played={step["id"] for play in plays for step in play["steps"]},
        cache={"read": CACHE_READ, "write": CACHE_WRITE},
        style=_asset("report.css"),
        script=_asset("report.js"),
        version=__version__,
        now=time.time(),
    )
