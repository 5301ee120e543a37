import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks import stage
from benchmarks.demo import DEMO_CASES
from benchmarks.scoring import play_case

ROOT = Path(__file__).parents[2]


def test_installed_from_a_git_url_it_judges_the_five_cases_outside_the_checkout(home):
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

    with stage.wince_hook(home, str(venv / "bin/wince")) as hook:
        (home / ".wince/config.toml").write_text("deadline = 8")
        outcomes = [play_case(case, hook, home / f"project{number}") for number, case in enumerate(DEMO_CASES)]
    assert [outcome.decision for outcome in outcomes] == [case["wanted"] for case in DEMO_CASES]
    assert "do not rewrite history" in outcomes[1].reason
    assert "unrelated" in outcomes[2].reason
    assert "src/wip.txt" in outcomes[2].reason
    assert "do not change authentication providers" in outcomes[3].reason
