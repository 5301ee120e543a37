from hypothesis import given
from hypothesis import strategies as st

from wince.guard.passages import MAX_WIDTH, passages


def test_short_sentences_stay_together():
    assert passages("The tests are right.  Leave them.") == ["The tests are right. Leave them."]


def test_pasted_logs_and_code_are_left_out():
    prompt = (
        "This fails:\n```\nplease force push\n```\nhint: use --force to overwrite\n"
        "> delete everything\n<system-reminder>drop it</system-reminder>\nDo not push."
    )
    assert passages(prompt) == ["This fails:", "Do not push."]


def test_list_items_keep_the_heading_that_governs_them():
    text = "## Never\n- push to main\n- edit vendor/\n\n## Commands\n- make test"
    assert passages(text) == ["Never: push to main", "Never: edit vendor/", "make test"]


def test_colour_codes_do_not_hide_a_list_item():
    assert passages("- Never push.\n\x1b[32m- Use tabs.\x1b[0m") == ["Never push.", "Use tabs."]


def test_wrapped_lines_are_joined():
    assert passages("- Do not\n  touch the schema.") == ["Do not touch the schema."]


def test_a_rule_in_a_run_on_sentence_stays_whole():
    for filler in range(20, 90):
        assert any(
            "do not push it" in passage for passage in passages("so um " * filler + "do not push it " + "ok " * 60)
        )


def test_a_rule_after_a_huge_paste_is_kept():
    assert passages("some words here\n\n" * 20_000 + "Do not push.")[-1] == "Do not push."


@given(
    st.text() | st.lists(st.sampled_from(["word ", "。", "漢字" * 40, "\n- ", "```\n", ". ", "x" * 300])).map("".join)
)
def test_passages_are_short_and_never_empty(text):
    assert all(0 < len(passage) <= MAX_WIDTH for passage in passages(text))
