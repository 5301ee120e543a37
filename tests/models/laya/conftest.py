import functools
import json

import pytest

from tests.models.laya import tiny
from wince.models.laya import store
from wince.models.laya.model import LayaModel


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    @functools.cache
    def load(style="byte-level", storage="F16", precision="fp32"):
        folder = tmp_path_factory.mktemp("laya")
        checkpoint = tiny.write_checkpoint(folder / "checkpoint", style, storage)
        return LayaModel(store.export(checkpoint, folder / "export", precision, lambda *_: None), "laya:tiny")

    return load


@pytest.fixture
def checkpoint(tmp_path):
    return tiny.write_checkpoint(tmp_path / "checkpoint")


@pytest.fixture
def edit(checkpoint):
    def change(name, **fields):
        (checkpoint / name).write_text(json.dumps(json.loads((checkpoint / name).read_bytes()) | fields))

    return change


@pytest.fixture
def environment(tmp_path):
    return {"HOME": str(tmp_path / "home"), "HF_HUB_OFFLINE": "1"}
