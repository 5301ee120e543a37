import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.conftest import eventually
from wince.guard.traffic import Traffic


def test_readings_take_turns_and_a_queue_shows():
    traffic, read = Traffic(), []

    def wait_and_read(seconds):
        with traffic.turn(time.monotonic() + seconds):
            read.append(seconds)

    with ThreadPoolExecutor(3) as pool, traffic.turn(time.monotonic() + 60):
        with pytest.raises(TimeoutError):
            pool.submit(wait_and_read, 0.01).result()
        assert not traffic.is_heavy
        for _ in range(2):
            pool.submit(wait_and_read, 60)
        eventually(lambda: traffic.is_heavy)
        assert read == []
    assert (read, traffic.is_heavy) == ([60, 60], False)
