import pytest

from benchmarks.stage import write_files
from wince import config


@pytest.fixture
def load(tmp_path):
    def loaded(user="", project="", **variables):
        write_files(tmp_path, {".wince/config.toml": user, "project/.wince.toml": project})
        return config.load(tmp_path / "project", {"HOME": str(tmp_path), **variables})

    return loaded


def test_environment_then_project_then_user(load):
    settings = load(
        "level = 'watch'\ndeadline = 2\nidle_minutes = 5", "level = 'auto'\ndeadline = 3", WINCE_DEADLINE="4"
    )
    assert (settings.level, settings.mode, settings.deadline, settings.idle_minutes) == ("auto", "deny", 4, 5)
    assert settings.sources["deadline"] == "WINCE_DEADLINE"
    assert settings.sources["level"].endswith(".wince.toml")
    assert settings.warnings == ()


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("level = 'loud'", "loud"),
        ("levle = 'off'", "did you mean `level`"),
        ("deadline = nan", "deadline"),
        ("deadline = true", "deadline"),
        ("skip_tools = 3", "skip_tools"),
        ("model_kinds = ['gti']", "gti"),
        ("level = ", "config.toml"),
    ],
)
def test_a_bad_value_is_ignored_and_named(load, text, named):
    settings = load(text)
    assert settings == config.Config()
    assert named in settings.warnings[0]


@pytest.mark.parametrize(
    "text", ["level = 'off'", "mode = 'nudge'", "skip_tools = ['*']", "model_kinds = []", "deadline = 0.5"]
)
def test_a_project_cannot_weaken_the_guard_unasked(load, text):
    settings = load(project=text)
    assert settings == config.Config()
    assert "wince level" in settings.warnings[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    (tmp_path / ".wince.toml").write_bytes('# café\r\nLevel = "Auto"\r\n'.encode(encoding))
    assert config.load(tmp_path, {"HOME": str(tmp_path)}).level == "auto"


@pytest.mark.parametrize(
    "line",
    ["model = 'typesafe'", "model = ['local', 'https://example.com']", "guard_model = 'none'", "guard_when = 'unsure'"],
)
def test_a_project_cannot_choose_where_text_goes_or_who_guards(load, line):
    settings = load(project=line)
    assert settings == config.Config()
    assert "only you can choose" in settings.warnings[0]


def test_a_project_may_choose_a_model_on_this_machine(load):
    assert load(project="model = 'laya:multilingual, local'").model == ("laya:multilingual", "local")
