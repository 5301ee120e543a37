import pytest

from wince.hosts import claude_results

TEXT, PICTURE = {"type": "text", "text": "seen"}, {"type": "image", "source": {"data": "AAAA"}}


def read(tool, response):
    return claude_results.read(tool, {"hook_event_name": "PostToolUse", "tool_response": response})


@pytest.mark.parametrize(
    ("tool", "response", "output", "room"),
    [
        ("Bash", {"stdout": "a", "stderr": "\nb", "returnCodeInterpretation": "x"}, "a\nb", 3),
        ("Bash", {"stdout": "a", "interrupted": True}, "a", 0),
        ("Bash", {"stdout": "a", "backgroundTaskId": "b1"}, "a", 0),
        ("Bash", {"stdout": "data:image/png;base64,AAAA", "isImage": True}, "", 0),
        ("Bash", {"stdout": "\ud800"}, "?", 1),
        ("Bash", None, "", 0),
        ("Read", {"type": "text", "file": {"filePath": "/a", "content": "seen"}}, "seen", 0),
        ("Read", {"type": "image", "file": {"base64": "AAAA", "type": "image/png"}}, "", 0),
        ("Read", {"type": "notebook", "file": {"cells": [{"source": "seen"}]}}, "seen", 0),
        ("Edit", {"filePath": "/a", "originalFile": "unseen"}, "/a", 0),
        ("Grep", {"mode": "content", "filenames": [], "content": "seen"}, "seen", 0),
        ("Grep", {"mode": "files_with_matches", "filenames": ["a", "b"]}, "a\nb", 0),
        ("WebFetch", {"codeText": "OK", "result": "seen", "url": "x"}, "seen", 0),
        ("WebSearch", {"query": "x", "results": [{"tool_use_id": "1", "content": [{"title": "a"}]}, "b"]}, "a\nb", 0),
        ("Agent", {"status": "completed", "prompt": "unseen", "content": [TEXT]}, "seen", 0),
        ("Agent", {"status": "async_launched", "prompt": "unseen"}, "", 0),
        ("mcp__a__b", [TEXT], "seen", 4),
        ("mcp__a__b", [TEXT, PICTURE], "seen", 0),
        ("mcp__a__b", {"rows": 3}, '{"rows": 3}', 0),
    ],
)
def test_what_the_agent_sees(tool, response, output, room):
    assert read(tool, response) == (output, False, room)


def test_a_failure_cannot_be_replaced():
    payload = {"hook_event_name": "PostToolUseFailure", "error": "Exit code 1"}
    assert claude_results.read("Bash", payload) == ("Exit code 1", True, 0)


def test_a_saved_output_is_read_whole_but_has_only_the_room_of_its_preview(tmp_path):
    whole, file = "a line\n" * 9_000, tmp_path / "saved.txt"
    response = {"stdout": whole[:30_000], "stderr": "", "persistedOutputPath": str(file), "persistedOutputSize": 1}
    assert read("Bash", response).room == 0
    for unusable in ("something else", whole * 20):
        file.write_text(unusable)
        assert read("Bash", response) == (whole[:30_000], False, 0)
    file.write_text(whole)
    assert read("Bash", response) == (whole, False, 2_000)
    assert claude_results.replaced({"tool_response": response}, "short") == {"stdout": "short", "stderr": ""}
