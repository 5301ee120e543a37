"""`wince doctor`."""

import os
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

import typer

from wince import __version__, config
from wince.cli.common import say
from wince.cli.daemon import described
from wince.cli.init import asks_locally, needs_questions
from wince.config import project_folder
from wince.config.keys import KEYS, Config
from wince.installing.installer import Line, Place
from wince.installing.registry import DEFAULT, HOSTS
from wince.ledger import rescue
from wince.ledger.store import FILE_NAME, Ledger
from wince.models import base
from wince.models.hosted.providers import shown
from wince.models.loading import ModelLoader
from wince.service import control
from wince.storage import WinceError, data_home


def doctor() -> None:
    """Check the settings, the models and each host's hooks.

    A line that starts with ! names what to mend, and the exit status is then 1.
    """
    home, project = data_home(), project_folder()
    say(f"wince {__version__} in {project}")
    place = Place(home, project, config.load(project, os.environ))
    lines = [*_settings(place.settings), _model(home), *_decision_models(place), _ledger(home, project)]
    lines += [*_hosts(place), *_corpus(place), Line("daemon", described(control.status(home)))]
    for topic, text, well in lines:
        say(f"{' ' if well else '!'} {topic:12} {text}")
    raise typer.Exit(0 if all(well for _, _, well in lines) else 1)


def _settings(settings: Config) -> Iterator[Line]:
    for key in KEYS:
        value = getattr(settings, key)
        if isinstance(value, tuple):
            value = "all" if value == Config.model_kinds else ", ".join(map(shown, value)) or "none"
        yield Line(key, f"{value} (from {settings.sources[key]})")
    for warning in settings.warnings:
        yield Line("config", warning, False)


def _model(home: Path) -> Line:
    loader = ModelLoader(home)
    if loader.wait():
        return Line("judge", f"{base.BASE.repository}, tuned, in {base.STANCE.folder(home)}")
    remedy = f"Run `wince init`, which fetches {base.BASE.repository} or reads it from the folder in WINCE_MODELS"
    return Line("judge", f"LIMITED: {loader.problem}, so Wince only asks about irreversible calls. {remedy}", False)


def _decision_models(place: Place) -> Iterator[Line]:
    """Nothing is sent anywhere."""
    from wince.models import names
    from wince.models.chain import Chain
    from wince.models.hosted import keys

    settings, home = place.settings, place.home
    ready = base.GENERAL.is_prepared(home)
    sets_effort = settings.effort and any(host.SETS_EFFORT and host.is_installed(place) for host in HOSTS.values())
    if not ready and needs_questions(settings):
        yield Line(
            "questions",
            "local is not prepared, and `scope_lock` or `injection_guard` needs it. Run `wince init`",
            False,
        )
    elif not ready and sets_effort and asks_locally(settings):
        yield Line("questions", "local is not prepared, so effort comes from keywords. Run `wince model pull local`")
    else:
        yield Line("questions", f"local is {f'in {base.GENERAL.folder(home)}' if ready else 'prepared on first use'}")
    for key, chosen in (("model", settings.model), ("guard_model", settings.guard_model)):
        try:
            problems = Chain([name for name in names.split(chosen) if name != names.LOCAL], os.environ).problems
        except WinceError as error:
            problems = [str(error)]
        yield from (Line(key, problem, False) for problem in problems)
    try:
        keys.stored(os.environ)
    except WinceError as error:
        yield Line("keys", str(error), False)
    yield Line("keys", ", ".join(f"{name} ({where})" for name, where in keys.present(os.environ).items()) or "none")


def _ledger(home: Path, project: Path) -> Line:
    damaged = f"{home / FILE_NAME} is damaged. Run `wince init`, which sets it aside and starts a new one"
    try:
        ledger = Ledger.open(home)
        if not rescue.is_sound(ledger):
            return Line("ledger", damaged, False)
        ledger.try_writing()
        latest = ledger.latest_session(project)
    except WinceError as error:
        return Line("ledger", str(error), False)
    except (sqlite3.Error, OSError) as error:
        remedy = (
            "Close the program that has it open" if rescue.is_busy(error) else "Check the free space and its rights"
        )
        unwritable = f"{home / FILE_NAME} cannot be written ({error}). {remedy}"
        return Line("ledger", damaged if rescue.is_damage(error) else unwritable, False)
    heard = (
        time.strftime("last heard from an agent here at %F %R", time.localtime(latest[1]))
        if latest
        else "no agent heard here yet"
    )
    kept = "".join(f"; a damaged one is kept as {file.name}" for file in rescue.set_aside_in(home)[-1:])
    return Line("ledger", f"{home / FILE_NAME}, schema {ledger.version}; {heard}{kept}")


def _hosts(place: Place) -> Iterator[Line]:
    installed = [name for name, host in HOSTS.items() if host.is_installed(place)]
    for name, host in HOSTS.items():
        if name in (installed or [DEFAULT]):
            yield Line("host", host.TITLE)
            try:
                yield from host.diagnose(place)
            except (WinceError, OSError) as error:
                yield Line("host", str(error), False)
        elif host.is_present():
            yield Line("host", f"{host.TITLE} is here without Wince; `wince init --{name}` adds it")


def _corpus(place: Place) -> Iterator[Line]:
    from wince.gates import corpus

    if place.settings.principles_review:
        try:
            path, principles = corpus.load(corpus.places(place.project, Path.home(), place.settings))
            yield Line("corpus", f"{len(principles)} principle{'s' * (len(principles) > 1)} in {path}")
        except WinceError as error:
            yield Line("corpus", str(error), False)
