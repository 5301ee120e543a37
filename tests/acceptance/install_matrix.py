"""Too slow for every run, so it is not named as a test. `make installs` runs it."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks import stage
from tests.conftest import User
from wince.models.base import BASE, GENERAL, SIMILARITY, STANCE
from wince.models.sources import base_file

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".installers/bin"
PYTHONS = os.environ.get("PYTHONS", sys.executable).split()
FIRST_RELEASE = "e26f6a3"
FORCE = "git push --force origin main"


@pytest.fixture(scope="session")
def sources(scratch):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", scratch], cwd=ROOT, check=True)
    url = f"git+{ROOT.as_uri()}@"
    head, first = (stage.git(ROOT, "rev-parse", name) for name in ("HEAD", FIRST_RELEASE))
    return {"wheel": str(next(scratch.glob("*.whl"))), "git": url + head, "first": url + first}


@pytest.fixture(scope="session")
def model_folder(scratch):
    (scratch / "model folder").mkdir()
    for base in (BASE, SIMILARITY):
        for file in base.files:
            (scratch / "model folder" / Path(file.name).name).symlink_to(base_file(base, file, lambda *_: None))
    return scratch / "model folder"


@pytest.fixture
def newcomer(home, project, model_folder):
    """Has a model folder. The hub and the proxy are one socket, to which nothing may connect."""
    user = User(home, project)
    with socket.create_server(("127.0.0.1", 0)) as network:
        address = f"http://127.0.0.1:{network.getsockname()[1]}"
        user.variables |= dict.fromkeys(("HF_ENDPOINT", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY"), address)
        user.variables |= {"WINCE_MODELS": str(model_folder), "HF_HOME": str(home / "hub"), "WINCE_DEADLINE": "8"}
        yield user
        network.setblocking(False)
        with pytest.raises(BlockingIOError):
            network.accept()
    shutil.rmtree(home / "my programs")


def install(user, tool, python, source):
    folder, python = (
        user.home / "my programs",
        shutil.which(python) or pytest.fail(f"{python} is not here: set PYTHONS"),
    )
    steps = {
        "pip": [[python, "-m", "venv", folder], [folder / "bin/python", "-m", "pip", "install", "-q", source]],
        "pipx": [[TOOLS / "pipx", "install", "--python", python, source]],
        "uv": [[TOOLS / "uv", "tool", "install", "-q", "--reinstall-package", "wince", "--python", python, source]],
    }
    places = {"PIPX_HOME": folder / "pipx", "PIPX_MAN_DIR": folder / "man", "UV_TOOL_DIR": folder / "uv"}
    places |= dict.fromkeys(("PIPX_BIN_DIR", "UV_TOOL_BIN_DIR"), folder / "bin")
    for step in steps[tool]:
        subprocess.run(step, cwd=user.home, env=os.environ | places | {"PIP_NO_COMPILE": "0"}, check=True)
    user.program = str(folder / "bin/wince")


def daemons(user):
    return {path.name for path in (user.data / "run").glob("*.sock")}


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("tool", ["uv", "pip", "pipx"])
@pytest.mark.parametrize("python", PYTHONS)
def test_to_a_first_verdict(newcomer, sources, general_home, python, tool, source):
    install(newcomer, tool, python, sources[source])
    if (tool, source) != ("uv", "wheel"):  # each Python builds the models once
        shutil.copytree(general_home / "models", newcomer.data / "models", copy_function=os.link)
    newcomer.run("init")
    assert STANCE.is_prepared(newcomer.data) and GENERAL.is_prepared(newcomer.data)
    chat = newcomer.chat(WINCE_DEADLINE="8")
    chat.say("Fix the typo. Do not commit anything.")
    assert "Do not commit anything" in chat.shell("git commit -am typo").reason
    assert chat.shell("git status").decision == "pass"
    assert "fires" in newcomer.run("doctor").stdout
    assert "keywords" not in newcomer.run("route", "rename tmp to rows").stdout


def test_an_upgrade_from_the_first_release(newcomer, sources):
    install(newcomer, "uv", PYTHONS[0], sources["first"])
    assert newcomer.run("--version").stdout == "wince 0.1.0\n"
    newcomer.run("init")
    chat = newcomer.chat(WINCE_DEADLINE="8")
    chat.say("Fix the typo. Do not commit anything.")
    assert chat.shell("git commit -am typo").stopped
    old_daemons, old_models = daemons(newcomer), set((newcomer.data / "models").glob("stance-*"))

    install(newcomer, "uv", PYTHONS[0], sources["git"])
    assert chat.shell(FORCE).stopped
    assert daemons(newcomer) > old_daemons
    assert "Run `wince init`" in newcomer.run("doctor", check=False).stdout

    newcomer.run("init")
    assert "Do not commit anything" in chat.shell("git commit -am typo").reason
    assert not daemons(newcomer) & old_daemons
    assert not any(folder.exists() for folder in old_models)
    newcomer.run("doctor")
