import hashlib

import pytest

from tests.loopback import Handler, Server
from wince.models import download, sources
from wince.models.base import Base, BaseFile
from wince.storage import WinceError

CONTENT = bytes(range(256)) * 4000
FILE = BaseFile("weights", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())
BASE = Base("maker/model", "abc", (FILE,))


class Hub(Handler):
    def do_GET(self):
        fault = self.server.faults.pop(0) if self.server.faults else None
        start = 0 if fault == "no ranges" else int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.starts.append(start)
        if isinstance(fault, int):
            return self.send_error(fault)
        body = (CONTENT[::-1] if fault == "wrong" else CONTENT)[start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:300_000] if fault == "cut" else body)


@pytest.fixture
def hub(monkeypatch):
    server = Server(Hub, faults=[], starts=[])
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setattr(download, "_FIRST_PAUSE_SECONDS", 0)
    with server:
        yield server


def fetch(folder, progress=lambda *_: None):
    return download.fetch(BASE, FILE, folder, progress)


@pytest.mark.parametrize(
    ("faults", "starts"),
    [
        ([], [0]),
        (["cut", 503, "cut"], [0, 300_000, 300_000, 600_000]),
        (["cut", "no ranges"], [0, 0]),
        (["wrong"], [0, 0]),
        ([404], [0, 0]),
    ],
)
def test_faults_are_overcome(hub, tmp_path, faults, starts):
    hub.faults, seen = faults, []
    assert fetch(tmp_path, lambda *state: seen.append(state)).read_bytes() == CONTENT
    assert hub.starts == starts
    assert seen[-1][1:] == (FILE.size, FILE.size)
    assert [path.name for path in tmp_path.iterdir()] == ["weights"]


def test_an_interrupted_download_resumes_on_the_next_run(hub, tmp_path):
    def interrupt(_what, done, _total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fetch(tmp_path, interrupt)
    assert fetch(tmp_path).read_bytes() == CONTENT
    assert hub.starts[1] > 0


@pytest.mark.parametrize(
    ("faults", "cause"), [(["wrong"] * 9, "hash"), ([404, 404], "main/weights.*404"), ([500] * 9, "500")]
)
def test_giving_up_names_the_cause_and_the_remedy(hub, tmp_path, faults, cause):
    hub.faults = faults
    with pytest.raises(WinceError, match=f"{cause}.*WINCE_MODELS"):
        fetch(tmp_path)
    assert not (tmp_path / "weights").exists()


def test_a_named_folder_is_read_and_checked_without_the_network(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("WINCE_MODELS", str(tmp_path))
    with pytest.raises(WinceError, match="holds no weights"):
        sources.base_file(BASE, FILE, print)
    path = tmp_path / "maker/model/weights"
    path.parent.mkdir(parents=True)
    path.write_bytes(CONTENT[::-1])
    with pytest.raises(WinceError, match="damaged"):
        sources.base_file(BASE, FILE, print)
    path.write_bytes(CONTENT)
    assert sources.base_file(BASE, FILE, print) == path
    assert hub.starts == []
