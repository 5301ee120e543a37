import math
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.models.laya import tiny
from wince.decision.model import ModelError
from wince.decision.questions import Noul
from wince.models.laya import manifest, store
from wince.models.laya.model import LayaModel

LAYA, ENCODER, TOKENIZER = "rl_agent_config.json", "encoder/config.json", "tokenizer/tokenizer.json"


def quiet(*_):
    pass


def answer(folder):
    return LayaModel(folder, "laya").predict("the build failed", {"q": Noul("Is this urgent?")}, math.inf)


@pytest.mark.parametrize(
    ("name", "parsed"),
    [
        ("laya", ("english", "int8")),
        ("laya:fp32", ("english", "fp32")),
        ("multilingual", ("multilingual", "int8")),
        ("english:fp32", ("english", "fp32")),
        ("laya:typed-decisions:int8", ("typed-decisions", "int8")),
        *((name, None) for name in ("", "local", "int8", "laya:", "laya:french", "laya:english:fp16", "x:english")),
    ],
)
def test_names(name, parsed):
    assert store.parse_name(name) == parsed


def test_names_and_lookups_need_no_heavy_import():
    program = "import sys, wince.models.laya.store; print({'numpy', 'onnx', 'httpx', 'tokenizers'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_finding_never_builds(checkpoint, environment, tmp_path):
    assert store.find("english", "int8", environment | {"WINCE_MODELS": str(checkpoint)}) is None
    assert not (tmp_path / "home").exists()


def test_variants_and_precisions_are_cached_side_by_side(checkpoint, environment, tmp_path):
    tiny.write_checkpoint(checkpoint / "multilingual", "metaspace")
    wanted = [(variant, precision) for variant in store.VARIANTS[:2] for precision in store.PRECISIONS]
    folders = [store.obtain(*one, environment | {"WINCE_MODELS": str(checkpoint)}, quiet) for one in wanted]
    assert folders == [tmp_path / "home/.wince/models/laya" / "-".join(one) for one in wanted]
    assert [store.find(*one, environment) for one in wanted] == folders
    assert len({answer(folder).distributions["q"][0] for folder in folders}) == 4


def test_the_users_folder_comes_before_the_cache(checkpoint, environment, edit, tmp_path):
    cached = store.obtain("english", "int8", environment | {"WINCE_MODELS": str(checkpoint)}, quiet)
    own = store.export(checkpoint, tmp_path / "own", "int8", quiet)
    assert store.obtain("english", "int8", environment | {"WINCE_MODELS": str(own)}, quiet) == own
    assert store.obtain("english", "int8", environment | {"WINCE_MODELS": str(tmp_path / "none")}, quiet) == cached

    before, named = answer(cached), environment | {"WINCE_MODELS": str(checkpoint)}
    edit(LAYA, temperature=[5, 5, 5])
    assert store.find("english", "int8", named) is None
    assert answer(store.obtain("english", "int8", named, quiet)) != before


@pytest.mark.parametrize(
    ("place", "named", "variant"),
    [
        ("mine", "mine", "english"),
        ("laya-multilingual", "laya-multilingual", "multilingual"),
        ("models/typed-decisions", "models", "typed-decisions"),
        ("models/laya/multilingual-int8", "models", "multilingual"),
    ],
)
def test_an_export_serves_one_variant_in_one_precision(checkpoint, environment, tmp_path, place, named, variant):
    own = store.export(checkpoint, tmp_path / place, "int8", quiet)
    environment["WINCE_MODELS"] = str(tmp_path / named)
    found = {(one, form): store.find(one, form, environment) for one in store.VARIANTS for form in store.PRECISIONS}
    assert {key: folder for key, folder in found.items() if folder} == {(variant, "int8"): own}


def test_a_damaged_cache_is_rebuilt_but_a_damaged_folder_of_the_users_is_reported(checkpoint, environment):
    named = environment | {"WINCE_MODELS": str(checkpoint)}
    cached = store.obtain("english", "int8", named, quiet)
    os.truncate(cached / manifest.WEIGHTS, 100)
    assert store.find("english", "int8", named) is None
    with pytest.raises(ModelError, match=r"laya.weights has changed.*wince model"):
        store.obtain("english", "int8", environment | {"WINCE_MODELS": str(cached)}, quiet)
    assert answer(store.obtain("english", "int8", named, quiet))


def test_a_graph_that_does_not_load_names_the_remedy(checkpoint, tmp_path):
    graph = store.export(checkpoint, tmp_path / "export", "int8", quiet) / manifest.GRAPH
    graph.write_bytes(graph.read_bytes()[::-1])
    with pytest.raises(ModelError, match="wince model pull"):
        answer(graph.parent)


def test_an_export_works_when_moved_or_linked(checkpoint, tmp_path):
    first = store.export(checkpoint, tmp_path / "export", "int8", quiet)
    expected = answer(first)
    shutil.rmtree(checkpoint)
    (tmp_path / "link").symlink_to(shutil.copytree(first, tmp_path / "copy", copy_function=os.link))
    assert answer(tmp_path / "link") == expected


def test_callers_at_the_same_time_build_once(checkpoint, environment):
    named, steps = environment | {"WINCE_MODELS": str(checkpoint)}, []
    with ThreadPoolExecutor(3) as pool:
        folders = set(pool.map(lambda _: store.obtain("english", "int8", named, lambda *s: steps.append(s)), "abc"))
    assert len(folders) == 1 and len(steps) == len(set(steps))


def test_export_replaces_only_an_export(checkpoint, tmp_path):
    target = tmp_path / "export"
    target.mkdir()
    for precision in store.PRECISIONS:
        assert manifest.Manifest.read(store.export(checkpoint, target, precision, quiet)).precision == precision
    (target / "notes.txt").write_text("mine")
    for taken in (target, target / "notes.txt", checkpoint):
        with pytest.raises(ModelError, match="new or empty folder"):
            store.export(checkpoint, taken, "int8", quiet)
    assert (target / "notes.txt").read_text() == "mine"


def test_an_interrupted_export_leaves_the_earlier_one(checkpoint, tmp_path):
    def interrupt(_what, done, _total):
        if done:
            raise KeyboardInterrupt

    target = store.export(checkpoint, tmp_path / "export", "fp32", quiet)
    with pytest.raises(KeyboardInterrupt):
        store.export(checkpoint, target, "int8", interrupt)
    assert manifest.Manifest.read(target).precision == "fp32"
    assert sorted(os.listdir(tmp_path)) == ["checkpoint", "export"]


def assert_refused(checkpoint, cause):
    with pytest.raises(ModelError, match=cause):
        store.export(checkpoint, checkpoint.parent / "export", "int8", quiet)
    assert os.listdir(checkpoint.parent) == ["checkpoint"]


@pytest.mark.parametrize(
    ("name", "fields", "cause"),
    [
        (LAYA, {"option_layout": "parallel"}, "'parallel', and Wince runs only 'sequential'"),
        (LAYA, {"head_layers": None}, "head_layers is None"),
        (LAYA, {"head_layers": 3}, "no tensor head.layers.2"),
        (LAYA, {"temperature": 1.0}, "list of three"),
        (LAYA, {"temperature_by_options": [1]}, "cannot be exported"),
        (ENCODER, {"model_type": "bert"}, "model_type is 'bert'"),
        (ENCODER, {"attention_bias": True}, "attention_bias"),
        (ENCODER, {"rope_parameters": {"full_attention": {"rope_type": "yarn"}}}, "yarn"),
        (ENCODER, {"intermediate_size": 64}, r"Wi.weight has the shape \[192, 128\]"),
        (ENCODER, {"vocab_size": 10}, "more tokens"),
        ("tokenizer/tokenizer_config.json", {"mask_token": "<hole>"}, "no mask_token"),
    ],
)
def test_an_unsupported_configuration_is_refused(checkpoint, edit, name, fields, cause):
    edit(name, **fields)
    assert_refused(checkpoint, cause)


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [
        (LAYA, 9, "not a JSON object"),
        (TOKENIZER, 9, "not a tokenizer"),
        ("model.safetensors", 0, "cut short"),
        ("model.safetensors", 500_000, "cut short"),
        (ENCODER, None, "has no encoder/config.json"),
    ],
)
def test_a_cut_or_missing_file_is_refused(checkpoint, name, size, cause):
    (checkpoint / name).unlink() if size is None else os.truncate(checkpoint / name, size)
    assert_refused(checkpoint, cause)


@pytest.mark.parametrize(("storage", "value", "cause"), [("F64", 0, "stored as F64"), ("F16", np.nan, "not finite")])
def test_unusable_weights_are_refused(checkpoint, storage, value, cause):
    weights = tiny.weights_of(checkpoint)
    weights["scorer.1.weight"][0] = value
    tiny.save_tensors(checkpoint / "model.safetensors", weights, storage)
    assert_refused(checkpoint, cause)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_dead_unit_survives_quantising(checkpoint, tmp_path):
    weights = tiny.weights_of(checkpoint)
    weights["encoder.layers.1.mlp.Wi.weight"][0] = 0
    tiny.save_tensors(checkpoint / "model.safetensors", weights)
    assert answer(store.export(checkpoint, tmp_path / "export", "int8", quiet))


def test_truncation_and_padding_saved_with_the_tokenizer_are_ignored(checkpoint, edit, tmp_path):
    expected = answer(store.export(checkpoint, tmp_path / "export", "fp32", quiet))
    padding = {"strategy": {"Fixed": 40}, "direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "[PAD]"}
    truncation = {"max_length": 2, "strategy": "LongestFirst", "stride": 0, "direction": "Right"}
    edit(TOKENIZER, padding=padding | {"pad_to_multiple_of": None}, truncation=truncation)
    assert answer(store.export(checkpoint, tmp_path / "export", "fp32", quiet)) == expected
