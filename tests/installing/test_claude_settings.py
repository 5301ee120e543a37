import json

import pytest

from wince.installing import claude_settings
from wince.service.launcher import MARKER
from wince.storage import WinceError

OURS = f"true {MARKER}"
THEIRS = {
    "permissions": {"allow": ["Bash(ls)"]},
    "note": "café",
    "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint wince.py"}]}]},
}


@pytest.fixture
def path(tmp_path):
    (tmp_path / "settings.json").write_text(json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n", "utf-8")
    return tmp_path / "settings.json"


def test_install_twice_then_uninstall_leaves_the_file_as_it_was(path):
    before = path.read_bytes()
    assert claude_settings.install(path, OURS)
    assert not claude_settings.install(path, OURS)
    assert json.loads(path.read_bytes())["hooks"]["PreToolUse"][0] == THEIRS["hooks"]["PreToolUse"][0]
    assert claude_settings.uninstall(path)
    assert path.read_bytes() == before


def test_an_older_entry_is_replaced_and_a_neighbour_in_its_group_stays(path):
    claude_settings.install(path, f"old {MARKER}")
    settings = json.loads(path.read_bytes())
    settings["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "say done"})
    path.write_text(json.dumps(settings))
    claude_settings.install(path, OURS)
    assert "old" not in path.read_text()
    assert "say done" in path.read_text()


def test_links_and_permissions_are_kept(path):
    path.chmod(0o600)
    link = path.with_name("link.json")
    link.symlink_to(path)
    claude_settings.install(link, OURS)
    assert link.is_symlink()
    assert OURS in path.read_text()
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("text", ["{,}", "[]", '{"hooks": 3}', '{"hooks": {"Stop": {}}}'])
def test_a_broken_file_is_left_alone(path, text):
    path.write_text(text)
    with pytest.raises(WinceError, match="left as it is"):
        claude_settings.install(path, OURS)
    assert path.read_text() == text
