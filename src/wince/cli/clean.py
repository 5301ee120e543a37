"""`wince clean`."""

import time
from typing import Annotated

import typer

from wince.cli.common import say
from wince.storage import data_home

Age = Annotated[str, typer.Option(metavar="AGE", help="Such as 12h, 30d, 2w, or 6m for six months.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only say what would be removed.")]


def clean(older_than: Age = "30d", dry_run: DryRun = False) -> None:
    """Delete old records and archives, for all projects.

    Rules, calibrations and the judgments that you resolved are kept.
    """
    from wince.review.clean import THINGS, clean, seconds_in
    from wince.review.wording import counted, moment, rounded

    before = max(0, time.time() - seconds_in(older_than))
    removed, size = clean(data_home(), before, dry_run)
    if not any(removed.values()):
        say(f"Nothing to remove from before {moment(before)}.")
        return
    say(f"{'Would remove' if dry_run else 'Removed'}, from before {moment(before)}:")
    for name, count in removed.items():
        if count:
            say(f"  {counted(count, THINGS[name])}")
    if size:
        say(f"The files among them {'take' if dry_run else 'took'} {rounded(size, 'G')}B.")
    say("Kept: standing rules, allowances, live sessions' rules, resolved judgments and calibrations.")
