import json
import re

from tests.acceptance.claude_driver import needs_claude, run_claude

pytestmark = needs_claude


def report(count):
    passes = [f"tests/test_shop.py::test_order_{number} PASSED" for number in range(count)]
    return "\n".join([*passes[:-50], "E   assert 3 == 4", "tests/test_shop.py:9: AssertionError", *passes[-50:]])


def test_the_model_gets_the_trimmed_text_and_show_has_the_original(user):
    # Claude Code shows the first whole, and only a preview of the second, which ends long before its failure.
    outputs = {"short.log": report(400), "long.log": report(3_000), "source.txt": report(300)}
    for name, text in outputs.items():
        (user.project / name).write_text(text)
    user.run("init")
    seen = json.loads(run_claude(user.home, user.project, "look at these", [f"cat {name}" for name in outputs]))
    blocks = [block for message in seen if isinstance(message["content"], list) for block in message["content"]]
    short, long, source = (block["content"] for block in blocks if block["type"] == "tool_result")
    for text, original in ((short, outputs["short.log"]), (long, outputs["long.log"])):
        assert len(text) < 2_000 and "E   assert 3 == 4\ntests/test_shop.py:9: AssertionError" in text
        assert user.run("show", re.search(r"wince show (\w+)", text)[1]).stdout == original + "\n"
    assert source.startswith(outputs["source.txt"])
