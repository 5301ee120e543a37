"""`wince resolve`."""

import json
import os
from typing import Annotated

import typer

from wince.cli.common import say, warn
from wince.storage import data_home


def resolve(
    judgment: Annotated[str, typer.Argument(metavar="ID", help="An answer's x_id.")],
    outcome: Annotated[str, typer.Argument(metavar="OUTCOME", help="yes or no, an option's name, or a level.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one object.")] = False,
) -> None:
    """Record what turned out true.

    To correct an outcome, give another: the last one counts.

    Example:
    $ wince resolve 3f9c2a71d04be856 yes
    """
    from wince.evidence import outcomes

    done = outcomes.report(data_home(), judgment, outcome, outcomes.source_in(os.environ))
    marker = outcomes.agent_marker(os.environ)
    why = f" This is an agent's shell: {marker} is set." if marker else ""
    say(json.dumps(done.to_wire()) if as_json else f"{done.summary}{why}")
    for warning in done.warnings:
        warn(warning)
