import threading

from wince.models.background import Background


def test_a_caller_can_give_up_and_a_later_one_finds_it_done():
    release = threading.Event()
    work = Background(lambda: release.wait() and "done")
    assert (work.wait(-1), work.is_running) == (None, True)
    release.set()
    assert (work.wait(), work.is_running, work.failure) == ("done", False, "")


def test_a_failure_with_no_message_is_still_one():
    work = Background(lambda: next(iter(())))
    assert (work.wait(), work.failure) == (None, "StopIteration")
