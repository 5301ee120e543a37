import pytest
from typer.testing import CliRunner

from wince.cli import app
from wince.context.archive import Archive


@pytest.fixture
def show(tmp_path):
    name = Archive(tmp_path).keep("one\r\n\x1b[31mtwo\n\tthree\n")
    return lambda *flags: CliRunner().invoke(app, ["show", name[:5], *flags], env={"WINCE_HOME": str(tmp_path)})


def test_escape_codes_stay_text(show):
    assert show().stdout_bytes == b"one\r\n\\x1b[31mtwo\n\tthree\n"


@pytest.mark.parametrize(
    ("flags", "printed"),
    [
        ("--lines 3", "\tthree\n"),
        ("--lines -1", "one\n"),
        ("--lines 3-99", "\tthree\n"),
        ("--grep e$", "1:one\n3:\tthree\n"),
        ("--grep e$ --lines 2-", "3:\tthree\n"),
    ],
)
def test_some_lines(show, flags, printed):
    assert show(*flags.split()).stdout == printed


@pytest.mark.parametrize(
    ("flags", "said"),
    [("--lines x", "not a range"), ("--lines 4", "within 1-3"), ("--grep (", "not a regular"), ("--grep z", "no line")],
)
def test_bad_options_are_explained(show, flags, said):
    assert said in str(show(*flags.split()).exception)
