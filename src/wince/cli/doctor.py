"""`wince doctor`."""

import json
import os
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import typer

from wince import __version__, config
from wince.cli.common import say
from wince.cli.daemon import described
from wince.cli.init import needs_questions
from wince.config import project_folder
from wince.config.keys import KEYS, Config
from wince.effects.workspace import read_text
from wince.hosts import claude_mcp, claude_settings
from wince.ledger.store import FILE_NAME, Ledger
from wince.models import base
from wince.models.hosted.providers import shown
from wince.models.loading import ModelLoader
from wince.service import control
from wince.storage import WinceError, data_home

Line = tuple[str, str, bool]
"""A topic, what was found, and whether it is well."""
PROBE_SESSION = "wince-doctor"


def doctor() -> None:
    """Show the settings, the model and the daemon, and try the hook. Exits 1 if something needs mending."""
    home, project = data_home(), project_folder()
    say(f"wince {__version__} in {project}")
    lines = [*_settings(project), _model(home), *_decision_models(project), _ledger(home, project), *_hooks(project)]
    lines += [*_mcp(home, project), *_corpus(project), ("daemon", described(control.status(home)), True)]
    for topic, text, well in lines:
        say(f"{' ' if well else '!'} {topic:12} {text}")
    raise typer.Exit(0 if all(well for _, _, well in lines) else 1)


def _settings(project: Path) -> Iterator[Line]:
    settings = config.load(project, os.environ)
    for key in KEYS:
        value = getattr(settings, key)
        if isinstance(value, tuple):
            value = "all" if value == Config.model_kinds else ", ".join(map(shown, value)) or "none"
        yield key, f"{value} (from {settings.sources[key]})", True
    for warning in settings.warnings:
        yield "config", warning, False


def _model(home: Path) -> Line:
    loader = ModelLoader(home)
    if loader.wait():
        return "judge", f"{base.BASE.repository}, tuned, in {base.STANCE.folder(home)}", True
    remedy = f"Run `wince init`, which fetches {base.BASE.repository} or reads it from the folder in WINCE_MODELS"
    return "judge", f"LIMITED: {loader.problem}, so Wince only asks about irreversible calls. {remedy}", False


def _decision_models(project: Path) -> Iterator[Line]:
    """Nothing is sent anywhere."""
    from wince.models import names
    from wince.models.chain import Chain
    from wince.models.hosted import keys

    settings, home = config.load(project, os.environ), data_home()
    ready = base.GENERAL.is_prepared(home)
    if not ready and needs_questions(settings):
        yield (
            "questions",
            "local is not prepared, and `scope_lock` or `injection_guard` needs it. Run `wince init`",
            False,
        )
    else:
        yield "questions", f"local is {f'in {base.GENERAL.folder(home)}' if ready else 'prepared on first use'}", True
    for key, chosen in (("model", settings.model), ("guard_model", settings.guard_model)):
        try:
            problems = Chain([name for name in names.split(chosen) if name != names.LOCAL], os.environ).problems
        except WinceError as error:
            problems = [str(error)]
        yield from ((key, problem, False) for problem in problems)
    try:
        keys.stored(os.environ)
    except WinceError as error:
        yield "keys", str(error), False
    yield "keys", ", ".join(f"{name} ({where})" for name, where in keys.present(os.environ).items()) or "none", True


def _ledger(home: Path, project: Path) -> Line:
    try:
        ledger = Ledger.open(home)
        latest = ledger.latest_session(project)
    except WinceError as error:
        return "ledger", str(error), False
    except (sqlite3.Error, OSError) as error:
        return (
            "ledger",
            f"{home / FILE_NAME} cannot be opened ({error}). Move it aside and run `wince daemon stop`",
            False,
        )
    heard = (
        time.strftime("last heard from an agent here at %F %R", time.localtime(latest[1]))
        if latest
        else "no agent heard here yet"
    )
    return "ledger", f"{home / FILE_NAME}, schema {ledger.version}; {heard}", True


def _hooks(project: Path) -> Iterator[Line]:
    command = None
    for path in dict.fromkeys(claude_settings.files(project).values()):
        try:
            settings = claude_settings.read(path)
        except WinceError as error:
            yield "hooks", str(error), False
            continue
        if settings.get("disableAllHooks"):
            yield "hooks", f"{path} sets disableAllHooks, so none fires. Remove that line", False
        if ours := claude_settings.commands(settings):
            missing = [event for event in claude_settings.EVENTS if event not in ours]
            yield "hooks", f"{path} lacks {', '.join(missing)}. Run `wince init`" if missing else str(path), not missing
            command = ours.get("PreToolUse", command)
    yield _probe(command, project) if command else ("hooks", "not installed for this project. Run `wince init`", False)


def _mcp(home: Path, project: Path) -> Iterator[Line]:
    is_needed, is_found = config.load(project, os.environ).scope_lock, False
    for registry in claude_mcp.registries(project).values():
        try:
            entry = registry.entry()
        except WinceError as error:
            yield "mcp", str(error), not is_needed
            continue
        is_found = is_found or bool(entry)
        if claude_mcp.is_ours(entry) and read_text(home / "mcp") != claude_mcp.launcher_script():
            yield "mcp", f"the server in {registry.path} does not lead to this Wince. Run `wince init`", False
        elif entry:
            yield "mcp", f"registered in {registry.path}", True
    if not is_found:
        remedy = (
            ", so no agent can open the scope lock. Run `wince init`" if is_needed else "; `wince init --mcp` does it"
        )
        yield "mcp", f"not registered{remedy}", not is_needed


def _corpus(project: Path) -> Iterator[Line]:
    from wince.gates import corpus

    if (settings := config.load(project, os.environ)).principles_review:
        try:
            path, principles = corpus.load(corpus.places(project, Path.home(), settings))
            yield "corpus", f"{len(principles)} principle{'s' * (len(principles) > 1)} in {path}", True
        except WinceError as error:
            yield "corpus", str(error), False


def _probe(command: str, project: Path) -> Line:
    """Sends a call that must be stopped through the hook. It is judged, never run."""
    from wince.service.launcher import hook_command

    # A cloned repository's settings could hold any command under our marker, so only our own is run.
    if command != hook_command(data_home()):
        return "hook", "its command is not the one that this Wince writes. Run `wince init`", False
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "rm -rf ~"}}
    payload = json.dumps(call | {"session_id": PROBE_SESSION, "cwd": str(project)})
    environment = {**os.environ, "WINCE_MODE": "ask", "WINCE_SKIP_TOOLS": ",", "CLAUDE_PROJECT_DIR": str(project)}
    environment |= {"WINCE_SCOPE_LOCK": "off", "WINCE_PRINCIPLES_REVIEW": "off"}  # they would speak before the guard
    started = time.monotonic()
    done = subprocess.run(
        ["/bin/sh", "-c", command], input=payload, env=environment, text=True, capture_output=True, check=False
    )
    if "home folder" not in done.stdout:
        return "hook", "does not fire: a trial call went unjudged. Wince may have moved; run `wince init`", False
    return "hook", f"fires: a trial call was stopped in {(time.monotonic() - started) * 1000:.0f} ms", True
