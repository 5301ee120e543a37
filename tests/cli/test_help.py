import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import typer.main
from typer.testing import CliRunner

from benchmarks.stage import WINCE
from tests.acceptance.hosts import needs
from wince.cli import app

SHELLS = [pytest.param(name, marks=needs(name, shutil.which(name), "install it")) for name in ("bash", "zsh", "fish")]


def commands(command, path=()):
    yield path, command
    for name, one in getattr(command, "commands", {}).items():
        yield from () if one.hidden else commands(one, (*path, name))


def test_every_help_is_whole_and_free_of_markup_and_python_types():
    for path, command in commands(typer.main.get_command(app)):
        shown = CliRunner().invoke(app, [*path, "--help"]).output
        assert not re.search(r"`|<\w[\w |\[\]]*>|\[\[|\{\w+\}", shown), shown
        for text in (command.help, *(one.help for one in command.params if not one.hidden)):
            assert set(text.split()) <= set(shown.split()), path


@pytest.mark.parametrize("shell", SHELLS)
def test_installed_completion_finishes_a_command_its_value_and_a_flag(shell, tmp_path):
    program = shutil.which(shell) or shell
    variables = {"HOME": str(tmp_path), "TERM": "dumb", "PATH": f"{Path(WINCE).parent}:/usr/bin:/bin"}
    # Without this folder, fish starts reading every manual page in the background.
    for folder in (".cache/fish", ".local/share/fish"):
        (tmp_path / folder / "generated_completions").mkdir(parents=True)
    # With one command, a shell would replace itself with Wince, which then could not tell the shell.
    subprocess.run([program, "-c", "wince --install-completion; exit"], env=variables, cwd=tmp_path, check=True)
    keyboard, terminal = pty.openpty()
    with open(keyboard, "wb", 0) as keys, open(terminal, "rb", 0) as screen:
        tabs = "\t\t" if shell == "zsh" else "\t"  # there the first only loads Typer's script
        keys.write(f"wince lev{tabs}ul\t--gl\t; exit\n".encode())
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), screen)
        subprocess.run([program, "-i"], env=variables, cwd=tmp_path, timeout=120, preexec_fn=_own_terminal, **streams)
    assert (tmp_path / ".wince/config.toml").read_text() == 'level = "ultra"\n'


def _own_terminal():
    os.login_tty(os.dup(0))
