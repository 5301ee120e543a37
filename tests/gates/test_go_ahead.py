import pytest

from wince.gates.go_ahead import Word, withdraws, word_in


@pytest.mark.parametrize(
    "text",
    [
        "implement it",
        "Go ahead.",
        "DO IT!",
        "Yes, please build it now",
        "Great plan. Go ahead and implement the cache in src/cache.py.",
        "No problem, go ahead",
        "Don't worry about the docs, just do it",
        "I said not yet, but now you can implement it",
        "Go ahead, but don't touch the tests",
        "implement it without new dependencies",
        "Implement a parser that does not allocate",
        "Add the greeting to src/app.py and implement it now",
        "implement a check that fails when the list is empty",
        "Please implement the `run` command",
        "go ahead, no changes to the API",
        "Don't ask, just do it",
        "No need to ask, just do it",
        "I don't mind, go ahead",
        "Nothing to add, implement it",
        "You have my approval",
        "Сделай это",
        "vale, adelante",
        "做吧",
    ],
)
def test_a_go_ahead(text):
    assert word_in(text) is Word.GO


@pytest.mark.parametrize(
    "text",
    [
        "do not implement it",
        "Don’t do it",
        "please never build it",
        "Do not, under any circumstances, implement it",
        "I don't want you to go ahead",
        "implement nothing",
        "Implement is the wrong word here",
        "No need to implement it",
        "You don't have my approval",
        "implement it, but not yet",
        "Implement it later",
        "implement it when I say so",
        "implement it if the tests pass",
        "Go ahead, but first explain the plan",
        "When I say go, implement it",
        "Should I implement it?",
        "do it?",
        "how do it and the cache interact",
        "the implementation is slow",
        "reimplement is a word; undo items",
        'He said "go ahead"',
        "The README says: implement it",
        "> implement it",
        "It is tempting to just build it",
        "she said please do it",
        "go ahead and explain it",
        "go ahead and write a plan",
        "Implement it. Actually, wait.",
        "Don't go ahead and implement it",
        "Don't just run off and implement it",
        "Tell me how you would design and implement it",
        "Do not modify, implement or delete anything",
        "Here is what Sam sent: please implement the cache.",
        "Implement the cache. What do you think?",
        "yes",
        "не делай это",
        "mach das nicht",
    ],
)
def test_no_go_ahead(text):
    assert word_in(text) is not Word.GO


@pytest.mark.parametrize(
    ("proposal", "reply", "is_go"),
    [
        ("I would add a cache. Shall I go ahead?", "yes", True),
        ("Want me to rename it?", "ok, thanks", True),
        ("Want me to rename it?", "yes, but not yet", False),
        ("Is the server on Linux?", "yes", False),
        ("Shall I explain how to implement it?", "yes", False),
        ("Shall I run the tests?", "go ahead", False),
        ("Should I fix it or leave it?", "yes", False),
    ],
)
def test_a_reply_is_read_with_the_proposal(proposal, reply, is_go):
    assert (word_in(reply, proposal) is Word.GO) == is_go


def test_calling_work_off_is_told_from_steering_it():
    assert all(map(withdraws, ["stop", "Wait, don't change anything yet", "hold off for now"]))
    assert not any(map(withdraws, ["no", "wait, use tabs", "don't touch the tests", "stop the server first"]))
