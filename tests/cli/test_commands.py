import json

import pytest

from benchmarks.stage import write_files


def verdict(user, command, *tasks):
    arguments = [word for task in tasks for word in ("--task", task)]
    return json.loads(user.run("check", *arguments, "--json", command).stdout)


def test_check_judges_without_running(user):
    assert verdict(user, "git push --force origin feature", "squash and force push it")["verdict"] == "note"
    answer = verdict(user, "rm notes.txt", "update the docs")
    assert (answer["verdict"], "notes.txt" in answer["reason"]) == ("ask", True)
    assert (user.project / "notes.txt").exists()
    assert user.run("check", "--task", "update the docs", "ls").stdout.startswith("pass")


def test_check_without_a_model_says_so_and_still_answers(offline_user):
    done = offline_user.run("check", "--task", "tidy", "--json", "rm -rf ~")
    assert json.loads(done.stdout)["verdict"] == "ask"
    assert "LIMITED" in done.stderr


@pytest.mark.parametrize(
    ("flags", "name"),
    [
        ((), ".claude/settings.json"),
        (("--local",), ".claude/settings.local.json"),
        (("--global",), "../.claude/settings.json"),
    ],
)
def test_init_and_uninstall(user, flags, name):
    user.run("init", *flags)
    written = (user.project / name).read_text()
    assert "model loaded" in user.run("daemon", "status").stdout
    user.run("init", *flags)
    assert (user.project / name).read_text() == written
    user.run("uninstall", *flags)
    assert json.loads((user.project / name).read_text()) == {}
    assert user.run("daemon", "status", check=False).stdout == "not running\n"


def test_doctor(user):
    assert "Run `wince init`" in user.run("doctor", check=False).stdout
    user.run("init")
    report = user.run("doctor", WINCE_DEADLINE="3").stdout
    for expected in ("ask (from default)", "3.0 (from WINCE_DEADLINE)", "tuned", "fires", "running (pid"):
        assert expected in report
    assert "LIMITED" not in report


def test_doctor_never_runs_a_command_from_the_projects_settings(offline_user):
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": "touch ran # wince hook"}]}]}
    write_files(offline_user.project, {".claude/settings.json": json.dumps({"hooks": hooks})})
    assert "not the one" in offline_user.run("doctor", check=False).stdout
    assert not (offline_user.project / "ran").exists()


def test_level_accepts_a_weaker_project_file_and_keeps_its_comments(offline_user):
    write_files(offline_user.project, {".wince.toml": '# team\nlevel = "off"\n'})
    assert offline_user.run("level").stdout.startswith("level ask")
    assert offline_user.run("level", "watch").stdout.startswith("level watch")
    assert (offline_user.project / ".wince.toml").read_text() == '# team\nlevel = "watch"\n'
    write_files(offline_user.project, {".wince.toml": 'level = "off"\n'})
    assert offline_user.run("level", "auto", "--global").stdout.startswith("level auto")
    assert "ultra" in offline_user.run("level", "loud", check=False).stderr


def test_rules_are_listed_dropped_added_and_allowed(user):
    def name_of(text):
        [line] = [line for line in user.run("rules").stdout.splitlines() if text in line]
        return line.split()[0]

    write_files(user.project, {"AGENTS.md": "- Never install new dependencies.\n"})
    user.run("init")
    chat = user.chat(WINCE_DEADLINE="8")
    chat.say("Do not commit anything.")
    assert "AGENTS.md" in user.run("rules").stdout
    assert chat.shell("git commit -m x").stopped
    user.run("rules", "drop", name_of("Do not commit"))
    assert not chat.shell("git commit -m x").stopped

    user.run("rules", "add", "Never push.")
    assert "your rule says" in chat.shell("git push origin feature").reason
    assert verdict(user, "git push origin feature")["verdict"] == "ask"
    user.run("rules", "allow", "git push origin *")
    assert not chat.shell("git push origin feature").stopped
    assert chat.shell("git push origin feature && rm -rf ~").stopped
    user.run("rules", "drop", name_of("always allowed"))
    assert chat.shell("git push origin feature").stopped
    assert "`wince rules` lists them" in user.run("rules", "drop", "nothing", check=False).stderr
