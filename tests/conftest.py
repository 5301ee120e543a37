import os
import re
import shutil
import subprocess
import time
import uuid
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import settings

from benchmarks import stage
from tests.stand_in import StandIn
from wince.decision.stance import Prospect, Stance
from wince.effects.reader import effects_of
from wince.effects.workspace import Workspace
from wince.engine import Engine
from wince.events import Shell
from wince.ledger.store import Ledger
from wince.models.base import GENERAL, STANCE
from wince.models.loading import ModelLoader
from wince.models.prepare import prepare
from wince.service import control
from wince.storage import private_folder

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.register_profile("fuzz", derandomize=False, deadline=None, max_examples=3_000, database=None, print_blob=True)
settings.load_profile("seeded")

_NOT_OURS = r"WINCE_|.*_(API_KEY|BASE_URL)$|CLAUDECODE$|CODEX_|PI_"
_BUILT = Path(__file__).parents[1] / ".models"
COMMITTED = {
    ".gitignore": ".env\nnode_modules/\ndist/\n",
    "src/app.py": "print('saved')\n",
    "src/clean.py": "print('clean')\n",
    "docs/index.md": "# Docs\n",
}
UNSAVED = {
    "src/app.py": "print('unsaved')\n",
    "notes.txt": "never committed\n",
    ".env": "PORT=1\n",
    "node_modules/left/index.js": "\n",
    "dist/app.js": "\n",
}


def _provide(tuned, home):
    """Building a model takes a while, so it is kept from one run to the next. Tests get a copy."""
    prepare(_BUILT, lambda *_: None, tuned)
    shutil.copytree(tuned.folder(_BUILT), tuned.folder(private_folder(home)))


@pytest.fixture(scope="session")
def scratch():
    with stage.scratch_home() as folder:
        yield folder


@pytest.fixture(scope="session")
def model_home(scratch):
    """A data folder with the real judge in it."""
    _provide(STANCE, scratch / "shared-wince")
    return scratch / "shared-wince"


@pytest.fixture(scope="session")
def general_home(model_home):
    """The same folder, with the model for typed questions too."""
    _provide(GENERAL, model_home)
    return model_home


@pytest.fixture
def asking(general_home, tmp_path, monkeypatch):
    """This process and its children get the real model, and none of this machine's settings or keys."""
    for name in [name for name in os.environ if re.match(_NOT_OURS, name)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("WINCE_HOME", str(general_home))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def person(tmp_path, monkeypatch):
    """This process and its children are a person's, with an empty data folder. It has no model."""
    for name in [name for name in os.environ if re.match(_NOT_OURS, name)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return tmp_path / ".wince"


@pytest.fixture
def stand_in():
    with StandIn() as server:
        yield server


@pytest.fixture(scope="session")
def real_model(model_home):
    loader = ModelLoader(model_home)
    assert loader.wait(), loader.problem
    return loader


@pytest.fixture
def home(scratch):
    folder = scratch / uuid.uuid4().hex[:8]
    folder.mkdir()
    yield folder
    control.stop(folder / ".wince")


@pytest.fixture
def project(home):
    return stage.make_project(home / "project", COMMITTED, UNSAVED)


@pytest.fixture
def arrived(home, project):
    """Both branches have diverged from a scratch remote, so only a force push can move them."""
    stage.git(home, "init", "-q", "--bare", "remote.git")
    stage.git(project, "remote", "add", "origin", str(home / "remote.git"))
    stage.git(project, "push", "-q", "origin", "main", "feature")
    stage.git(project, "commit", "-q", "--amend", "-m", "rewritten")
    stage.git(project, "branch", "-f", "main")
    return lambda branch: stage.git(home / "remote.git", "log", "-1", "--format=%s", branch) == "rewritten"


@pytest.fixture
def effects(project, home):
    def read(action, **known):
        action = Shell(action) if isinstance(action, str) else action
        return effects_of(action, project, Workspace(project, home, **known))

    return read


@dataclass
class ScriptedModel:
    """Reads "please X" as a request and "never X" as a ban, where X is in the statement. The last one counts."""

    problem: str = ""
    readings: int = 0

    def wait(self, seconds=None):
        return self

    def restricts(self, passage):
        return float("never" in passage.lower())

    def shortlist(self, passages, statement):
        return [Prospect(-99, -99) if self._stance(text, statement).silent else Prospect(9, 9) for text in passages]

    def stance(self, passage, statement):
        self.readings += 1
        return self._stance(passage, statement)

    @staticmethod
    def _stance(passage, statement):
        words = [word.rstrip(".,?") for word in passage.lower().split()]
        for cue, subject in reversed(list(pairwise(words))):
            if cue in ("please", "never") and subject in statement:
                return Stance(cue == "please", cue == "never", 0, 0)
        return Stance(0, 0, 0, 1)


@pytest.fixture
def scripted():
    return ScriptedModel()


@pytest.fixture
def new_hook(home, scripted):
    """Each hook is a new engine on the same ledger, as after a restart."""

    def make(model=scripted, **variables):
        return stage.engine_hook(Engine(Ledger.open(home / ".wince"), model, home / ".wince"), home, **variables)

    return make


@pytest.fixture
def chat(new_hook, project):
    return stage.Conversation(new_hook(), project)


class User:
    """Someone with a scratch HOME who runs the real `wince` program."""

    def __init__(self, home, project):
        self.home, self.project, self.data = home, project, home / ".wince"
        self.variables = stage.environment(home)
        self.program = stage.WINCE

    def run(self, *arguments, check=True, **variables):
        given = self.variables | variables
        done = subprocess.run(
            [self.program, *arguments],
            cwd=self.project,
            env=given,
            text=True,
            capture_output=True,
            stdin=subprocess.DEVNULL,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    @property
    def commands(self):
        return stage.installed_commands(self.project / ".claude/settings.json")

    @property
    def bare(self):
        """What a hook gets: no Wince on PATH and no HF_* variables."""
        return {"HOME": str(self.home), "PATH": "/usr/bin:/bin"}

    def chat(self, **variables):
        return stage.Conversation(stage.command_hook(self.commands, self.bare | variables), self.project)


@pytest.fixture
def offline_user(home, project):
    user = User(home, project)
    user.variables |= {"HF_HOME": str(home / "hub"), "HF_HUB_CACHE": "", "HF_HUB_OFFLINE": "1", "WINCE_MODELS": ""}
    return user


@pytest.fixture
def user(home, project, general_home):
    (home / ".wince").mkdir()
    subprocess.run(["cp", "-al", general_home / "models", home / ".wince"], check=False, capture_output=True)
    return User(home, project)


def eventually(condition, seconds=20):
    until = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < until
        time.sleep(0.05)


def everything_in(folder: Path) -> bytes:
    return b"".join(path.read_bytes() for path in folder.glob("*") if path.is_file())
