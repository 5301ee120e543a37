"""`wince stats`."""

import json

from wince.cli.views import AsJson, Days, Here
from wince.config import project_folder
from wince.storage import data_home


def stats(days: Days = 30, here: Here = False, as_json: AsJson = False) -> None:
    """Count verdicts and your answers, and time the judging."""
    from wince.review import source, stats, terminal

    period = source.last_days(days, project_folder() if here else None)
    figures = {"days": days, "project": period.project} | stats.stats(source.ledger_or_empty(data_home()), period)
    if as_json:
        print(json.dumps(figures))
    else:
        terminal.show(terminal.stats_lines(figures) if figures["calls"] else [terminal.nothing_recorded(figures)])
