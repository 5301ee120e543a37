import json

import pytest
from typer.testing import CliRunner

from wince.cli.model import app
from wince.storage import WinceError


@pytest.fixture
def run(environment):
    def invoke(*arguments, **variables):
        given = environment | {"WINCE_HOME": None, "WINCE_MODELS": None} | variables
        result = CliRunner().invoke(app, [*map(str, arguments)], env=given, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return invoke


def present(run, **variables):
    rows = json.loads(run("list", "--json", **variables))
    return {row["name"]: row["path"] for row in rows if row["present"] and row["name"].startswith("laya")}


def test_pull_then_list(run, checkpoint):
    assert present(run) == {}
    assert "laya:english:int8 is ready" in run("pull", "laya", WINCE_MODELS=str(checkpoint))
    assert "laya:english:fp32 is ready" in run("pull", "english", "--precision", "fp32", WINCE_MODELS=str(checkpoint))
    assert list(present(run)) == ["laya:english:int8", "laya:english:fp32"]
    assert present(run)["laya:english:fp32"] in run("list")


def test_export_then_list(run, checkpoint, tmp_path):
    run("export", checkpoint, tmp_path / "multilingual", "--precision", "fp32")
    assert present(run, WINCE_MODELS=str(tmp_path)) == {"laya:multilingual:fp32": str(tmp_path / "multilingual")}


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [(["laya:french"], "laya:multilingual"), (["laya:english:fp32", "--precision", "int8"], "disagree")],
)
def test_a_wrong_name_says_what_to_type(run, arguments, problem):
    with pytest.raises(WinceError, match=problem):
        run("pull", *arguments)
