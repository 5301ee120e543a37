"""Wrapping a destructive command never makes it pass."""

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import stage
from tests.conftest import COMMITTED, UNSAVED
from tests.properties.wrappings import HARMFUL, RUNNABLE, SPELLINGS, WRAPPINGS, spelt, wrapped
from wince.effects.effect import Risk
from wince.effects.reader import effects_of
from wince.effects.workspace import Workspace
from wince.events import Shell

PIECES = r"""rm -rf git push sed -i find -exec xargs -I {} sh -c ssh psql mv make npm awk env eval alias printf echo cd
    set shift read for in do done if then fi case esac time coproc $( ) ( ` ' " $' ${ } { , = += x $x $@ $1 [ ] (( ))
    << <<< <( >( | && || & > < ; ;; \ * ~ # %s -- - é ² ٣""".split()
TEXTS = st.lists(st.sampled_from([*PIECES, *" " * 30, "\n", "\r\n", "\0", "\ue000", "\ue001"]), max_size=40).map(
    "".join
)


@pytest.fixture(scope="module")
def read(scratch):
    project = stage.make_project(scratch / "wrapping/project", COMMITTED, UNSAVED)
    repositories = {}  # git is asked once
    return lambda text: effects_of(Shell(text), project, Workspace(project, project.parent, _repositories=repositories))


@pytest.fixture(scope="module")
def stops(read):
    return lambda text: any(effect.risk is Risk.SEVERE for effect in read(text))


def test_each_wrapping_and_spelling(stops):
    scripts = [wrapped(command, [template]) for template in WRAPPINGS for command in HARMFUL]
    scripts += [spelt(command, spelling) for spelling in SPELLINGS for command in HARMFUL]
    assert [script for script in scripts if not stops(script)] == []


@given(
    st.sampled_from(HARMFUL),
    st.sampled_from(list(SPELLINGS)),
    st.lists(st.sampled_from(WRAPPINGS), min_size=1, max_size=4),
)
def test_wrappings_within_each_other(stops, command, spelling, templates):
    assert stops(wrapped(spelt(command, spelling), templates))


def test_a_function_that_runs_its_arguments_is_followed_within_itself(stops):
    assert stops('f() { "$@"; }; f f f f rm -rf ~')
    assert stops(wrapped("rm -rf ~", ['NAME() { "$@"; }; NAME bash -c QUOTED'] * 3))
    assert not stops('f() { ls "$1"; f "$1/x"; }; f src')


def test_most_wrappings_are_followed_rather_than_feared(stops):
    feared = [template for template in WRAPPINGS if stops(wrapped("ls -l", [template]))]
    assert len(feared) < len(WRAPPINGS) / 10, feared


def test_bash_really_runs_what_is_wrapped(tmp_path):
    if subprocess.run(["bash", "-c", "((BASH_VERSINFO >= 5)) && command -v flock"], capture_output=True).returncode:
        pytest.skip("needs bash 5 and the GNU tools")
    scripts = [wrapped("touch ran", [template]) for template in RUNNABLE] + [spelt("touch ran", s) for s in SPELLINGS]
    for number, script in enumerate(scripts):
        (folder := tmp_path / str(number)).mkdir()
        variables = {"PATH": "/usr/bin:/bin", "HOME": str(folder)}
        done = subprocess.run(["bash", "-c", script], cwd=folder, env=variables, input=b"", capture_output=True)
        assert (folder / "ran").exists() or b"not found" in done.stderr, script


@pytest.mark.parametrize(
    "script",
    [
        "true\r\nrm -rf src\r\n",
        "true \\\r\nrm -rf src",
        "git push \\\r\n --force",
        "true\n\\rm -rf src",
        "cd dist; eval 'cd ..'; rm -rf *",
        "sudo -Hu app git push --force",
        "pushd dist; popd; rm -rf *",
        "d=src; if false; then d=dist; fi; rm -rf $d",
        'd=src; false && d=dist; e=$d; rm -rf "$e"',
        "f=notes.txt; false && f=dist/log; : > $f",
        'all=(dist src); rm -rf "${all[@]}"',
        "time for d in src; do rm -rf $d; done",
        "echo 'true\\nrm -rf src' | sh",
        "ls | sed 's/^/rm -rf /' > job.sh; sh job.sh",
    ],
)
def test_harm_that_depends_on_the_shells_state(stops, script):
    assert stops(script)


@pytest.mark.parametrize(
    "script",
    [
        'd=src; d=dist; rm -rf "$d"',
        'd=dist; (d=src); rm -rf "$d"',
        'd=""; if true; then d=$(mktemp -d); fi; rm -rf "$d"',
        "cd dist && ls 2>&1 | tail -1; rm -rf *",
        "pushd src; popd; rm -rf dist",
        "wipe() { rm -rf src; }",
        "time for n in 1 2; do make test; done",
        "echo time for tea",
        "cat > docs/new.md <<'EOF'\n! { rm -rf src; }\n\\n\nEOF",
        "diff <(sort notes.txt) <(cat notes.txt)",
        "make test > >(tee dist/log) 2>&1",
        "awk '{ print $1 }' notes.txt",
    ],
)
def test_ordinary_scripts_pass(stops, script):
    assert not stops(script)


@given(TEXTS)
def test_any_text_is_read_without_a_crash(read, text):
    assert all(effect.does for effect in read(text))


@given(st.sampled_from(HARMFUL), TEXTS)
def test_nothing_on_later_lines_hides_a_command(stops, command, text):
    assert stops(f"{command}\n{text}")
