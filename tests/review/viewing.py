"""What the tests of the views share."""

import json
import os

import pytest
from typer.testing import CliRunner

from wince.cli import app
from wince.ledger.store import Ledger

REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected."


class Viewer:
    """Runs the commands in this process, as someone who stands in the project."""

    def __init__(self, home):
        self.data = home / ".wince"

    def __call__(self, *arguments):
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    @property
    def ledger(self):
        return Ledger.open(self.data)

    def age(self, days):
        """Makes all that is recorded so far older."""
        with self.ledger.transaction() as database:
            database.execute("DROP TRIGGER IF EXISTS judgments_are_not_rewritten")
            for table in ("verdicts", "results", "routes", "directives", "judgments", "open_asks"):
                database.execute(f"UPDATE {table} SET time = time - ?", (days * 86_400,))
            database.execute("UPDATE sessions SET active = active - ?", (days * 86_400,))


def viewer_fixture():
    @pytest.fixture
    def wince(home, project, monkeypatch):
        for name in [name for name in os.environ if name.startswith("WINCE_") or name == "FORCE_COLOR"]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HOME", str(home))
        monkeypatch.chdir(project)
        return Viewer(home)

    return wince


def run(chat, command, output=""):
    outcome = chat.shell(command)
    chat.finish({"stdout": output, "stderr": "", "interrupted": False})
    return outcome


def refuse(chat, comment=""):
    response = f"{REFUSAL} To tell you how to proceed, the user said:\n{comment}" if comment else REFUSAL
    chat.fire("PostToolBatch", tool_calls=[chat.last_call | {"tool_response": response}])


def long_log(lines=600):
    return "".join(f"tests/test_app.py::test_case_{number} PASSED\n" for number in range(lines))
