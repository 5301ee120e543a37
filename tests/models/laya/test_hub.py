import hashlib

import pytest
from huggingface_hub import constants, hf_hub_url

from tests.loopback import Handler, Server
from tests.models.laya import tiny
from wince.decision.model import ModelError
from wince.models.laya import layout, store
from wince.models.laya.hub import REPOSITORY, REVISION
from wince.models.laya.manifest import Manifest


class Hub(Handler):
    """Like the real one, it names weights by SHA-256 and small files as git does."""

    def do_HEAD(self):
        name = self.path.removeprefix(f"/{REPOSITORY}/resolve/{REVISION}/")
        if self.server.refusal or name.startswith("/") or not (self.server.folder / name).is_file():
            return self.send_error(self.server.refusal or 404)
        content, large = (self.server.folder / name).read_bytes(), name.endswith(".safetensors")
        digest = hashlib.sha256(content) if large else hashlib.sha1(b"blob %d\0%b" % (len(content), content))
        self.send_response(200)
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", f'"{digest.hexdigest()}"')
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command == "GET":
            self.server.served.append(name)
            fault = self.server.faults.pop(name, None)
            self.wfile.write(content[::-1] if fault == "wrong" else content[:-9] if fault == "cut" else content)

    do_GET = do_HEAD


@pytest.fixture
def hub(checkpoint, environment, monkeypatch):
    server = Server(Hub, folder=checkpoint, served=[], faults={}, refusal=0)
    environment |= {"HF_ENDPOINT": server.url, "HF_HUB_OFFLINE": ""}
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    assert hf_hub_url(REPOSITORY, "file", endpoint=environment["HF_ENDPOINT"]).startswith("http://127.0.0.1:")
    with server:
        yield server


def obtain(environment, variant="english", precision="int8", progress=lambda *_: None):
    return store.obtain(variant, precision, environment, progress)


def test_only_the_variants_own_files_are_fetched(hub, environment, capfd):
    tiny.write_checkpoint(hub.folder / "multilingual", "metaspace")
    steps = []
    folder = obtain(environment, "multilingual", progress=lambda *step: steps.append(step))
    assert Manifest.read(folder).row.marker_text == "<mask>"
    assert hub.served == [f"multilingual/{name}" for name in layout.FILES]
    size = (hub.folder / "multilingual/model.safetensors").stat().st_size
    assert ("Fetching multilingual/model.safetensors", size, size) in steps
    assert capfd.readouterr() == ("", "")


def test_the_other_precision_is_built_offline_from_the_hubs_cache(hub, environment):
    obtain(environment)
    assert obtain(environment | {"HF_HUB_OFFLINE": "1"}, precision="fp32").name == "english-fp32"
    assert hub.served == list(layout.FILES)


def test_the_users_checkpoint_comes_before_a_download(hub, environment, checkpoint):
    obtain(environment | {"WINCE_MODELS": str(checkpoint)})
    assert hub.served == []


def test_a_dropped_connection_is_retried(hub, environment):
    hub.faults = {layout.TENSORS: "cut"}
    obtain(environment)
    assert hub.served.count(layout.TENSORS) == 2


@pytest.mark.parametrize("name", [layout.TENSORS, layout.TOKENIZER])
def test_a_wrong_file_is_refused_and_fetched_again_on_the_next_run(hub, environment, name):
    hub.faults = {name: "wrong"}
    with pytest.raises(ModelError, match=f"{name}.*hash"):
        obtain(environment)
    assert store.find("english", "int8", environment) is None
    assert obtain(environment)
    assert sorted(hub.served) == sorted([*layout.FILES, name])


@pytest.mark.parametrize("status", [403, 404])
def test_a_refusal_names_the_cause_and_the_remedy(hub, environment, status):
    hub.refusal = status
    with pytest.raises(ModelError, match=f"answered {status}.*wince model pull laya:english.*WINCE_MODELS"):
        obtain(environment)


def test_offline_nothing_is_asked(hub, environment):
    with pytest.raises(ModelError, match="HF_HUB_OFFLINE is set"):
        obtain(environment | {"HF_HUB_OFFLINE": "1"})
    assert hub.served == []
