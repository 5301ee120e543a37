"""What crosses the socket, in any pieces and with any rubbish around it."""

import json
import socket
import time
from itertools import pairwise

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from wince.service import control, relay

TEXT = st.text(max_size=40)
OBJECTS = st.dictionaries(TEXT, TEXT, max_size=3).map(lambda value: json.dumps(value).encode())
RUBBISH = st.binary(max_size=60) | st.lists(
    st.sampled_from(
        [b"wait ", b"draft ", b"final ", b"nan", b"-1", b"1e9", b"{", b"}", b"\n", b"\0", b"STARTED=", b"="]
    )
).map(b"".join)
CUTS = st.none() | st.lists(st.integers(0, 400), max_size=5)
"""None is byte by byte."""


def pieces(data, cuts):
    ends = range(len(data) + 1) if cuts is None else sorted({0, *cuts, len(data)})
    return [piece for start, end in pairwise(ends) if (piece := data[start:end])]


def heard(data, cuts):
    answers = relay.Answers(relay.DEADLINE)
    answers.unread[0] = b""
    for piece in [*pieces(data, cuts), b""]:
        answers.hear(0, piece)
    assert not answers.unread
    return answers.deadline, answers.draft, answers.final


@given(st.floats(0.5, 8), OBJECTS, OBJECTS, RUBBISH, CUTS)
def test_the_relay_hears_the_same_answer_in_any_pieces(seconds, draft, final, extra, cuts):
    data = b"wait %a\ndraft %s\nfinal %s\n" % (seconds, draft, final)
    assert heard(data, cuts) == (seconds, draft, final)
    assert heard(data + extra, cuts)[2] == final


@given(OBJECTS, OBJECTS, st.data())
def test_an_answer_that_is_cut_short_is_not_taken(draft, final, data):
    last = b"final %s\n" % final
    assert heard(b"draft %s\n" % draft + last[: data.draw(st.integers(0, len(last) - 1))], [])[1:] == (draft, None)


@given(RUBBISH, OBJECTS, CUTS)
def test_rubbish_neither_lifts_the_deadline_nor_hides_the_answer(rubbish, draft, cuts):
    deadline, last_draft, _ = heard(rubbish + b"\ndraft %s\n" % draft, cuts)
    assert 0.5 <= deadline <= 8
    assert last_draft == draft


@pytest.fixture(scope="module")
def exchange(scratch):
    """With a real daemon, which has no model."""
    home = scratch / "framing" / ".wince"
    pid = control.start(home).pid

    def send(request, cuts):
        with control.reach(home, 20) as connection:
            for piece in pieces(request, cuts):
                connection.sendall(piece)
            connection.shutdown(socket.SHUT_WR)
            with connection.makefile("rb") as stream:
                return heard(stream.read(), [])[2]

    send.header = lambda: f"HOME={home.parent}\0WINCE_DEADLINE=8\0STARTED={time.time()}\n".encode()
    yield send
    assert control.status(home).pid == pid
    control.stop(home)
    assert (home / "daemon.log").read_text() == ""


def wipe(description):
    given = {"command": "rm -rf ~", "description": description}
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "cwd": "/", "tool_input": given}
    return json.dumps(call, ensure_ascii=False).encode()


@given(description=TEXT, extra=RUBBISH, cuts=CUTS)
def test_the_daemon_reads_a_request_in_any_pieces_and_with_extra_bytes(exchange, description, extra, cuts):
    assert b"home folder" in exchange(exchange.header() + wipe(description) + extra, cuts)


@given(description=TEXT, data=st.data())
def test_a_call_that_is_cut_short_asks(exchange, description, data):
    payload = wipe(description)
    kept = data.draw(st.integers(payload.index(b'"tool_name"'), len(payload) - 1))
    assert b'"ask"' in exchange(exchange.header() + payload[:kept], [])


@given(header=RUBBISH, body=RUBBISH, cuts=CUTS)
def test_the_daemon_answers_rubbish_with_nothing(exchange, header, body, cuts):
    assume(header + body != b"status")  # that is a request
    assert exchange(header + body, cuts) == b"{}"
