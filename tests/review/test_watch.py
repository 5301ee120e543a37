import os
import pty
import signal
import subprocess
from contextlib import contextmanager

from benchmarks import stage
from tests.conftest import eventually
from tests.review.viewing import long_log, refuse, run
from wince.ledger.period import Period
from wince.ledger.store import Ledger
from wince.review.watch import Follower


def text_of(lines):
    return "\n".join(one.plain for one in lines)


def test_each_thing_is_told_once(chat, new_hook, home, project):
    stage.Conversation(new_hook(), project).shell("echo earlier")
    chat.say("fix the typo")
    chat.shell("ls")
    follower = Follower(Ledger.open(home / ".wince"), Period.of(project))
    backlog = text_of(follower.backlog())
    assert all(part in backlog for part in (chat.session, "fix the typo", "2  pass  ls"))
    assert "earlier" not in backlog
    assert text_of(follower.news()) == ""

    chat.shell("git reset --hard")
    assert "It would lose" in text_of(follower.news())
    refuse(chat)
    assert "you refused: git reset --hard" in text_of(follower.news())
    run(chat, "pytest -v", long_log())
    assert "trim  pytest -v: from an estimated" in text_of(follower.news())
    stage.Conversation(new_hook(), stage.make_project(home / "other", {}, {})).shell("ls")
    assert text_of(follower.news()) == ""
    newer = stage.Conversation(new_hook(), project)
    assert newer.session in text_of(follower.news())


@contextmanager
def watching(user, output):
    with subprocess.Popen(
        [user.program, "watch"],
        cwd=user.project,
        env=user.variables | {"TERM": "xterm"},
        stdout=output,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=20)[1], process.returncode) == (b"", 0)
        finally:
            process.kill()


def test_without_a_terminal_plain_lines_come_at_once(offline_user, new_hook, tmp_path):
    file = tmp_path / "output"
    with file.open("w") as output, watching(offline_user, output):
        eventually(lambda: "Waiting" in file.read_text())
        assert not offline_user.data.exists()
        stage.Conversation(new_hook(), offline_user.project).shell("git reset --hard # \x1b[2J")
        eventually(lambda: "ask   git reset --hard" in file.read_text())
    assert "\x1b" not in file.read_text()


def test_a_terminal_gets_its_cursor_back(offline_user, chat):
    chat.shell("git reset --hard")
    screen, device = pty.openpty()
    os.set_blocking(screen, False)
    with open(screen, "rb") as reader, open(device, "wb") as output:
        shown = bytearray()

        def shows(part):
            shown.extend(reader.read() or b"")
            return part in shown

        with watching(offline_user, output):
            eventually(lambda: shows(b"1 call shown, 1 stop"))
        eventually(lambda: shows(b"\x1b[?25h"))
