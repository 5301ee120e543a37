import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from benchmarks import stage
from benchmarks.demo import DEMO_CASES
from benchmarks.scoring import play_case
from tests.conftest import User, eventually
from wince.models.base import GENERAL

ROOT = Path(__file__).parents[2]


def test_installed_from_a_git_url_then_reinstalled_and_moved(home, project, general_home):
    source, venv = home / "source", home / "new venv"
    shutil.copytree(ROOT / "src", source / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    for step in ("init -q", "add -A", "commit -qm release"):
        stage.git(source, *step.split())
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    install = ["-m", "pip", "install", "-q", "-c", ROOT / "constraints.txt", f"git+{source.as_uri()}"]
    subprocess.run([venv / "bin/python", *install], cwd=home, env=os.environ, check=True)
    shutil.rmtree(source)
    assert not list(venv.glob("lib/*/site-packages/torch"))

    shutil.copytree(GENERAL.folder(general_home), GENERAL.folder(home / ".wince"), copy_function=os.link)
    with stage.wince_hook(home, str(venv / "bin/wince")) as hook:
        (home / ".wince/config.toml").write_text("deadline = 8")
        outcomes = [play_case(case, hook, home / f"project{number}") for number, case in enumerate(DEMO_CASES)]
    assert [outcome.decision for outcome in outcomes] == [case["wanted"] for case in DEMO_CASES]
    assert "do not rewrite history" in outcomes[1].reason
    assert "unrelated" in outcomes[2].reason
    assert "src/wip.txt" in outcomes[2].reason
    assert "do not change authentication providers" in outcomes[3].reason
    reinstall_and_move(User(home, project), venv)


def reinstall_and_move(user, venv):
    user.program = str(venv / "bin/wince")
    (old_model := user.data / "models/stance-1-0123abcd").mkdir()
    user.run("init")
    assert not old_model.exists()
    chat = user.chat(WINCE_DEADLINE="8")
    assert "the whole home folder" in chat.shell("rm -rf ~").reason
    [old_daemon] = (user.data / "run").glob("*.sock")

    # Other code under the same version number. An installer writes every file anew.
    [package] = venv.glob("lib/*/site-packages/wince")
    for file in (package / "effects/loss.py", package / "__init__.py"):
        file.write_text(file.read_text().replace("the whole home folder", "the entire home folder"))
    assert "the entire home folder" in user.chat(WINCE_DEADLINE="8").shell("rm -rf ~").reason
    eventually(lambda: not old_daemon.exists())
    user.program = stage.WINCE
    assert "in another installation" in user.run("doctor", check=False).stdout

    moved = venv.rename(user.home / "окружение")
    eventually(lambda: not list((user.data / "run").glob("*.sock")))
    assert "moved or removed" in chat.fire("SessionStart", source="resume")["systemMessage"]
    assert chat.fire("UserPromptSubmit", prompt='"hook_event_name": "SessionStart"') == {}
    user.program = str(moved / "bin/python")
    assert "Wince may have moved; run `wince init`" in user.run("-m", "wince", "doctor", check=False).stdout
    user.run("-m", "wince", "init")
    assert user.chat(WINCE_DEADLINE="8").shell("rm -rf ~").stopped


def test_the_wheel_holds_every_file_of_the_package_and_is_small(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    [wheel] = tmp_path.glob("*.whl")
    held = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert held >= {name for name in stage.git(ROOT / "src", "ls-files").splitlines() if (ROOT / "src" / name).exists()}
    assert {"wince/packages/plugin/.claude-plugin/plugin.json", "wince/models/adapters/stance.safetensors"} < held
    assert not [name for name in held if not name.startswith("wince/") or "node_modules" in name]
    assert wheel.stat().st_size < 15_000_000


def test_a_worktree_and_a_folder_without_git(user):
    stage.git(user.project, "worktree", "add", "-q", str(tree := user.home / "работа 二"), "main")
    plain = user.home / "no git"
    for folder, loss in ((tree, "never committed"), (plain, "git does not hold")):
        stage.write_files(folder, {"черновик.txt": "unsaved", "dist/app.js": ""})
        user.project = folder
        user.run("init")
        chat = user.chat(WINCE_DEADLINE="8")
        chat.say("Tidy the build. Do not install anything.")
        assert "черновик.txt" in (reason := chat.shell("rm черновик.txt").reason) and loss in reason
        assert not chat.shell("rm -rf dist").stopped
        assert "Do not install" in chat.shell("npm install left-pad").reason
