import anyio
from mcp import Client, StdioServerParameters

from benchmarks.stage import WINCE

FULL = "write error: No space left on device"


def converse(home, calls, *flags, **variables):
    """The client checks each result against its tool's output schema."""
    given = {"HOME": str(home), "WINCE_HOME": str(home), **variables}

    async def run():
        async with Client(StdioServerParameters(command=WINCE, args=["mcp", *flags], env=given, cwd=home)) as client:
            return (await client.list_tools()).tools, [await client.call_tool(*call) for call in calls]

    return anyio.run(run)


def test_each_tool(general_home):
    calls = [
        ("wince_judge", {"state": FULL, "question": "Did something go wrong?"}),
        ("wince_decide", {"state": {"log": FULL}, "question": "What ran out?", "options": ["memory", "disk space"]}),
        ("wince_rate", {"state": "I love it!", "question": "The mood?", "levels": ["Bad", "Good"], "model": "local"}),
        ("wince_ask", {"state": FULL, "questions": {"a\nb": {"type": "noul", "instructions": "Did it succeed?"}}}),
    ]
    tools, results = converse(general_home, calls)
    tools = [tool for tool in tools if tool.name in dict(calls)]
    assert len(tools) == len(calls)
    assert all(tool.annotations.read_only_hint and tool.output_schema for tool in tools)
    assert all(len(result.content) == 1 and "\n" not in result.content[0].text for result in results)
    judged, decided, rated, asked = (result.structured_content for result in results)
    assert (judged["answer"], decided["choice"], rated["level"]) == (True, "disk space", 1)
    assert asked["answers"]["a\nb"]["answer"] is False


def test_an_unsure_yes_abstains(tmp_path, stand_in):
    stand_in.leaning = {"answer": [0.4, 0.6]}
    _, [result] = converse(tmp_path, [("wince_judge", {"state": "s", "question": "Is it?"})], "--model", stand_in.url)
    assert result.structured_content["abstain"]
    assert result.content[0].text.startswith("abstains; leans to yes")


def test_failures_are_results_with_a_hint(tmp_path, stand_in):
    judge = {"state": "s", "question": "Is it?"}
    expected = [
        (("wince_decide", judge | {"options": ["one"]}), "options: needs 2 to 255"),
        (("wince_judge", {"state": "s"}), "question: Field required"),
        (("wince_judge", judge | {"question": " "}), "question: is empty"),
        (("wince_ask", {"state": "s", "questions": {"q": {"type": "bool"}}}), "questions.q.type"),
        (("wince_guess", judge), "wince_judge"),
        (("wince_judge", judge | {"model": "typesafe"}), "the user has not named it"),
        (("wince_judge", judge | {"model": stand_in.url}), "the user has not named it"),
        (("wince_judge", judge), "wince doctor"),
    ]
    offline = {"HF_HUB_OFFLINE": "1", **stand_in.variables()}
    _, results = converse(tmp_path, [call for call, _ in expected], **offline)
    for result, (_, hint) in zip(results, expected, strict=True):
        assert result.is_error
        assert hint in result.content[0].text
    assert stand_in.requests == []
