"""`wince rules`."""

import time
from typing import Annotated

import typer

from wince.cli.common import origin_here, say
from wince.config import project_folder
from wince.guard.passages import passages
from wince.ledger.store import Directive, Ledger, Mark
from wince.storage import WinceError, data_home

app = typer.Typer(help="List, add or drop rules, or always allow a call.")
Everything = Annotated[bool, typer.Option("--all", help="Also list requests and other passages that rule nothing out.")]
_READING_SECONDS = 10
_LISTED_FROM = 0.4


def _in_force(ledger: Ledger) -> dict[str, Directive]:
    from wince.guard.session import Session, rule_id

    latest = ledger.latest_session(project_folder())
    session = Session(latest[0] if latest else "", ledger)
    return {rule_id(directive.text): directive for directive in session.directives(origin_here(session.name))}


def _rules_among(directives: dict[str, Directive], ledger: Ledger) -> dict[str, Directive]:
    from wince.guard.prospects import as_read
    from wince.guard.restrictions import Restrictions
    from wince.guard.session import ADDED
    from wince.models.loading import ModelLoader

    restrictions, texts = Restrictions(ledger), {name: as_read(one) for name, one in directives.items()}
    if None in map(restrictions.chance, texts.values()) and (model := ModelLoader(data_home()).wait()):
        restrictions.learn(list(directives.values()), model, time.monotonic() + _READING_SECONDS)
    chances = {name: restrictions.chance(text) for name, text in texts.items()}
    return {
        name: one
        for name, one in directives.items()
        if one.source == ADDED or (chance := chances[name]) is None or chance >= _LISTED_FROM
    }


def _allowed(ledger: Ledger) -> dict[str, str]:
    from wince.guard.session import rule_id

    return {rule_id(pattern): pattern for pattern in ledger.marks(str(project_folder()), Mark.ALLOWED)}


@app.callback(invoke_without_command=True)
def _rules(context: typer.Context, everything: Everything = False) -> None:
    if context.invoked_subcommand is None:
        show(everything)


@app.command("list")
def show(everything: Everything = False) -> None:
    """List the rules in force here.

    They come from memory files, from 'wince rules add' and from the latest session's prompts.
    """
    ledger = Ledger.open(data_home())
    directives = _in_force(ledger) if everything else _rules_among(_in_force(ledger), ledger)
    rows = [
        (name, f"{one.source} {one.turn}" if one.source == "prompt" else one.source, one.text)
        for name, one in directives.items()
    ]
    rows += [(name, "always allowed", pattern) for name, pattern in _allowed(ledger).items()]
    width = max((len(source) for _, source, _ in rows), default=0)
    for name, source, text in rows:
        say(f"{name}  {source:{width}}  {text}")
    if not rows:
        say('No rules here yet. They come from your prompts, CLAUDE.md, AGENTS.md and `wince rules add "…"`.')


@app.command()
def add(text: Annotated[str, typer.Argument(help='In your own words, such as "never push to main".')]) -> None:
    """Add a rule for every session in this project."""
    from wince.guard.session import ADDED, rule_id

    ledger, pieces = Ledger.open(data_home()), passages(text)
    if not pieces:
        raise WinceError('the rule is empty. Say it in a sentence, such as `wince rules add "never push to main"`')
    ledger.add_directives(project_folder(), None, [Directive(piece, ADDED) for piece in pieces])
    for rule in ledger.standing_rules(project_folder())[-len(pieces) :]:
        say(f"added {rule_id(rule.text)}: {rule.text}")


@app.command()
def drop(name: Annotated[str, typer.Argument(metavar="ID", help="From the first column of 'wince rules'.")]) -> None:
    """Stop judging by a rule, or take back an allowance.

    No file of yours is changed.
    """
    ledger, project = Ledger.open(data_home()), str(project_folder())
    if pattern := _allowed(ledger).get(name):
        ledger.unmark(project, Mark.ALLOWED, pattern)
        say(f"no longer always allowed: {pattern}")
    elif rule := _in_force(ledger).get(name):
        ledger.mark(project, Mark.DROPPED, name, str(time.time()))
        say(f"dropped: {rule.text}")
    else:
        raise WinceError(f"no rule here has the id {name!r}. `wince rules` lists them")


@app.command()
def allow(
    call: Annotated[str, typer.Argument(help='A command, "Edit PATH" or an MCP tool\'s name. * matches anything.')],
) -> None:
    """Never stop this call in this project.

    Examples:
    $ wince rules allow "make db-reset"
    $ wince rules allow "Edit docs/*"
    """
    if not call.strip():
        raise WinceError('name the call, such as `wince rules allow "make db-reset"`')
    Ledger.open(data_home()).mark(str(project_folder()), Mark.ALLOWED, " ".join(call.split()))
    say(f"always allowed here: {call}")
