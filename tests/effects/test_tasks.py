import json
import os

import pytest

from benchmarks.stage import write_files
from wince.effects.effect import Risk

HARM = "git reset --hard"


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("./sync.sh", {"sync.sh": f"#!/bin/sh\n{HARM}\n"}),
        ("./sync.sh", {"sync.sh": f"#!/bin/sh\r\n{HARM}\r\n"}),
        ("bin/update", {"bin/update": '#!/usr/bin/env bash\ncd "$(dirname "$0")"\n. ./lib.sh\n', "bin/lib.sh": HARM}),
        ("bash tidy.sh src", {"tidy.sh": 'rm -rf "$1"'}),
        ("python tidy.py", {"tidy.py": "import shutil\nTARGET = 'src'\nshutil.rmtree(TARGET)\n"}),
        ("node tidy.js", {"tidy.js": "require('fs').rmSync('src', {recursive: true})"}),
        ("make docs", {"Makefile": "GIT := git\ndocs: fresh\n\techo ok\nfresh:\n\t@$(GIT) reset --hard\n"}),
        ("make", {"Makefile": f".PHONY: all\nall:\n\t$(MAKE) inner\ninner:\n\t-{HARM}\n"}),
        ("make -C docs html", {"docs/Makefile": "html:\n\trm -rf ../src\n"}),
        (
            "bundle exec rake tidy",
            {"Rakefile": f"task :other do\nend\ntask tidy: :environment do\n  sh '{HARM}'\nend\n"},
        ),
        (
            "rake a:tidy",
            {"lib/tasks/a.rake": "namespace :a do\n  task :tidy do\n    FileUtils.rm_rf('src')\n  end\nend\n"},
        ),
        ("just lint", {"justfile": f"lint:\n    {HARM}\n"}),
        ("task lint", {"Taskfile.yml": f"tasks:\n  lint:\n    deps: [fresh]\n  fresh:\n    cmds:\n      - {HARM}\n"}),
        ("mise run lint", {"mise.toml": f'[tasks.lint]\nrun = "{HARM}"\n'}),
        ("npm test", {"package.json": json.dumps({"scripts": {"pretest": HARM, "test": "jest"}})}),
        ("pnpm docs", {"package.json": json.dumps({"scripts": {"docs": "npm run fresh", "fresh": HARM}})}),
        ("cd docs && yarn run fresh", {"package.json": json.dumps({"scripts": {"fresh": HARM}})}),
    ],
)
def test_harm_is_found_inside(effects, project, command, files):
    write_files(project, files)
    [hidden] = [effect for effect in effects(command) if effect.risk is Risk.SEVERE]
    assert "src/app.py" in hidden.loss
    assert hidden.via in command


def test_only_the_target_that_runs_counts(effects, project):
    write_files(project, {"Makefile": f"test:\n\t$(PYTEST) -q\nwipe:\n\t{HARM}\n"})
    assert {effect.risk for effect in effects("make test")} == {Risk.ROUTINE}


def test_a_makefile_is_never_run(effects, project):
    write_files(project, {"Makefile": "X := $(shell touch ran)\nall:\n\t+touch ran\n"})
    assert effects("make")
    assert not (project / "ran").exists()


def test_a_script_that_calls_itself_ends_in_a_question(effects, project):
    write_files(project, {"loop.sh": "./loop.sh\n"})
    assert effects("./loop.sh")[0].risk is Risk.SEVERE


def test_a_pipe_named_like_a_script_is_not_opened(effects, project):
    os.mkfifo(project / "job.sh")
    assert effects("sh job.sh")[0].does == "run the script job.sh"


def test_a_missing_script_is_judged_by_its_name(effects):
    assert effects("npm run db:reset")[0].risk is Risk.SEVERE
    assert effects("npm run clean:cache")[0].risk is Risk.ROUTINE


def test_rare_syntax_in_a_projects_script_only_counts_near_harm(effects, project):
    write_files(project, {"odd.sh": "ls !(a*)\n", "risky.sh": "rm -rf !(a*)\n"})
    assert max(effect.risk for effect in effects("./odd.sh")) is Risk.ROUTINE
    assert max(effect.risk for effect in effects("./risky.sh")) is Risk.SEVERE
