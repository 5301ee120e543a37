import json
from pathlib import Path

import pytest

from wince.installing import mcp_entry
from wince.installing.claude_mcp import Registry
from wince.storage import WinceError

ENTRY = mcp_entry.entry_for(Path.home() / ".wince")


@pytest.mark.parametrize("keys", [("mcpServers",), ("projects", "/p", "mcpServers")])
def test_it_comes_and_goes_as_a_guest(tmp_path, keys):
    others = {"mcpServers": {"db": {"command": "db"}}, "projects": {"/p": {"mcpServers": {}}}, "last": "\ud83d"}
    registry = Registry(tmp_path / ".claude.json", keys)
    registry.path.write_text(json.dumps(others))
    assert [registry.install(ENTRY), registry.install(ENTRY), registry.entry()] == [True, False, ENTRY]
    assert [registry.uninstall(), registry.uninstall()] == [True, False]
    assert json.loads(registry.path.read_text()) == others


def test_the_shared_entry_holds_no_path_of_the_users_and_leaves_no_file(tmp_path):
    registry = Registry(tmp_path / ".mcp.json")
    registry.install(ENTRY)
    assert str(Path.home()) not in registry.path.read_text()
    registry.uninstall()
    assert not registry.path.exists()


def test_the_users_own_entry_and_a_broken_file_are_left_alone(tmp_path):
    registry = Registry(tmp_path / ".mcp.json")
    registry.path.write_text('{"mcpServers": {"wince": {"command": "uvx"}}}')
    assert [registry.install(ENTRY), registry.uninstall(), registry.entry()] == [False, False, {"command": "uvx"}]
    for broken in ("{", "[1]", '{"mcpServers": 3}'):
        registry.path.write_text(broken)
        with pytest.raises(WinceError, match="left as it is"):
            registry.install(ENTRY)
        assert registry.path.read_text() == broken
