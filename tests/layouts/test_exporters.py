"""Tiny models from the real exporters, against a plain onnxruntime loop over each row alone.

ORTBIND_TEST_EXPORTS lists NAME=FOLDER for each model.
"""

import functools
import os
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from tests.core.providers import abi
from tests.layouts.decoding import DEVICE, Decoding
from tests.layouts.generating import Generating

FOLDERS = dict(
    entry.split("=", 1) for entry in os.environ["ORTBIND_TEST_EXPORTS"].split(os.pathsep)
)
# As export.py has them. A sliding layer's buffer is its window, and the others start empty.
SIZES = {"batch_size": 1, "kv_cache_dim": 16, "past_sliding_length": 4}
INVALID_STATE, UNSUPPORTED = 7, 15


@functools.cache
class Export:
    def __init__(self, name):
        folder = Path(FOLDERS[name])
        self.name = name
        self.is_merged = (folder / "decoder_model_merged.onnx").exists()
        self.path = folder / ("decoder_model_merged.onnx" if self.is_merged else "model.onnx")
        self.session = onnxruntime.InferenceSession(self.path)
        self.ports = {port.name: port.shape for port in self.session.get_inputs()}
        random = np.random.default_rng(0)
        self.embeddings = random.standard_normal((64, 64), np.float32)
        self.encoded = random.standard_normal((3, 1500 if "whisper" in name else 5, 16), np.float32)

    def taken(self, arrays):
        return {name: array for name, array in arrays.items() if name in self.ports}

    def inputs(self, tokens):
        return self.taken({"input_ids": tokens, "inputs_embeds": self.embeddings[tokens]})

    def row_inputs(self, sources):
        masks = np.array([[1, 1, 1, 1, 1], [1, 1, 0, 0, 0], [1, 1, 1, 1, 0]])
        arrays = {"encoder_hidden_states": self.encoded, "encoder_attention_mask": masks}
        return self.taken({name: array[sources] for name, array in arrays.items()})

    def logits(self, source, tokens):
        state = {
            name: np.zeros([SIZES.get(d, 0) if isinstance(d, str) else d for d in shape], "f")
            for name, shape in self.ports.items()
            if name.startswith("past")
        }
        names = [port.name for port in self.session.get_outputs()]
        planes = self.ports.get("position_ids", [])[:-2]
        logits = []
        for place, token in enumerate(tokens):
            step = {
                "attention_mask": np.ones((1, place + 1), np.int64),
                "position_ids": np.full((*planes, 1, 1), place),
                "cache_position": np.array([place]),
                "use_cache_branch": np.array([place > 0]),
            }
            feed = self.inputs(np.array([[token]])) | self.row_inputs([source]) | self.taken(step)
            results = dict(zip(names, self.session.run(None, feed | state), strict=True))
            logits.append(results["logits"][0, 0])
            for name in state:
                if place == 0 or ".encoder." not in name:
                    state[name] = results["present" + name[name.index(".") :]]
        return np.array(logits)

    def chunk(self, count):
        """The later runs of a merged export are traced for one token."""
        return 1 if self.is_merged else count


@pytest.fixture(params=FOLDERS)
def model(request):
    if request.param == "builder-gemma3" and DEVICE == "webgpu":
        pytest.skip("the WebGPU provider does not load a sliding cache")
    return Export(request.param)


@pytest.fixture
def objects():
    with abi.Objects() as made:
        yield made


def start(objects, model, batch):
    """After a prompt that is padded if the model can hide padding."""
    decoding = Decoding(objects, model, [0] * batch if model.is_merged else [0, 4, 2][:batch])
    decoding.feed(6)
    return decoding


def test_the_model_notices_each_token_and_its_place(model):
    right = model.logits(0, [3, 4, 5, 6])[-1]
    for other in ([7, 4, 5, 6], [3, 5, 4, 6]):
        assert np.abs(model.logits(0, other)[-1] - right).max() > 1e-2


def test_one_row_alone(objects, model):
    decoding = start(objects, model, 1)
    for count in (1, 1, model.chunk(3), 1):
        decoding.feed(count)


def test_padded_rows(objects, model):
    if model.is_merged:
        with pytest.raises(abi.Error, match="no attention mask") as refusal:
            Decoding(objects, model, [0, 2])
        assert refusal.value.code == UNSUPPORTED
        return
    decoding = start(objects, model, 3)
    for count in (1, 2, 1):
        decoding.feed(count)


def test_truncated(objects, model):
    decoding = start(objects, model, 3)
    decoding.feed(1)
    if model.name == "builder-lfm2":
        with pytest.raises(abi.Error, match="no history") as refusal:
            decoding.truncate(3)
        assert refusal.value.code == INVALID_STATE
    else:
        decoding.truncate(3)
    for count in (model.chunk(2), 1):
        decoding.feed(count)


def test_forked(objects, model):
    decoding = start(objects, model, 3)
    decoding.fork()
    for _ in range(2):
        decoding.feed(1)


def test_reordered_with_the_encoders_inputs_left_as_they_were(objects, model):
    decoding = start(objects, model, 3)
    for rows in ([1, 2, 0], [0, 0, 2], [2, 1]):
        decoding.reorder(rows)
        decoding.feed(1)


def test_a_generators_requests_get_the_logits_that_they_get_alone(objects, model):
    if "inputs_embeds" in model.ports:
        with pytest.raises(abi.Error, match="inputs_embeds") as refusal:
            Generating(objects, model)
        assert refusal.value.code == UNSUPPORTED
        return
    generating = Generating(objects, model)
    assert generating.describe()["max_sequences"] == ("1" if model.is_merged else "3")
    # Two sources with one prompt, as two recordings have for Whisper.
    requests = [(0, [1, 5, 6, 7]), (1, [1, 5, 6, 7]), (0, [1, 5, 6, 7]), (2, [9, 8, 7, 6, 5, 4, 3])]
    answers = [generating.submit(source, prompt) for source, prompt in requests]
    for (source, prompt), answer in zip(requests, answers, strict=True):
        generating.check(source, prompt, answer)
    if model.name not in {"builder-lfm2", "builder-qwen3.5"}:
        reused = [abi.get("generation_get_cached_tokens", answer) for answer in answers]
        assert reused == [0, 0 if model.is_merged else 3, 3, 0]
