"""Takes a cache through the C ABI, and holds each real token's logits to its row's alone."""

import os
from ctypes import c_int64

import numpy as np
import onnxruntime
from onnx import helper

from tests.core.providers import abi
from tests.models import decoders

DEVICE = os.environ["ORTBIND_TEST_DEVICE"]
VOCABULARY = 32


def integers(values):
    return (c_int64 * len(values))(*map(int, values)), len(values)


def whole_run(session, tokens):
    """The logits of one row, from one run of an onnxruntime session with an empty past."""
    feed = {
        "input_ids": tokens[None],
        "position_ids": np.arange(len(tokens))[None],
        "attention_mask": np.ones((1, len(tokens)), np.int64),
    }
    for port in session.get_inputs():
        if port.name.startswith("past"):
            shape = [1, *(size if isinstance(size, int) else 0 for size in port.shape[1:])]
            feed[port.name] = np.zeros(shape, np.float32)
    return session.run(["logits"], feed)[0][0]


class Decoder:
    """What Decoding takes as a model. `plain` gives the logits of `path` with no cache."""

    def __init__(self, path, plain=None, tokens_input="input_ids"):
        self.path, self.tokens_input = path, tokens_input
        plain = plain or decoders.decoder(decoders.concat_attention)
        self.plain = onnxruntime.InferenceSession(plain.SerializeToString())

    def inputs(self, tokens):
        return {self.tokens_input: tokens}

    def row_inputs(self, _sources):
        return {}

    def logits(self, _source, tokens):
        return whole_run(self.plain, tokens)


class Decoding:
    """`model` has `path`; `inputs(tokens)` and `row_inputs(sources)`, which give arrays by name;
    and `logits(source, tokens)`, of one row alone. A row's source is its number in the first batch.
    """

    def __init__(self, objects, model, padding, seed=0, options=()):
        self.objects, self.model = objects, model
        self.random = np.random.default_rng(seed)
        settings = abi.options({"device": DEVICE, "intra_op_threads": 1})
        self.session = objects.own("session", abi.get("session_open", model.path, *settings))
        self.binding = self.new_binding()
        self.padding = list(padding)
        self.sources = list(range(len(padding)))
        self.tokens = np.zeros((len(padding), 0), np.int64)
        self.call("bind_kv_cache", 40, *abi.options({"batch": len(padding), **dict(options)}))
        if any(padding):
            self.call("set_padding", *integers(padding))
        self.bind_row_inputs()

    def new_binding(self):
        binding = self.objects.own("binding", abi.get("binding_create", self.session, None, 0))
        abi.call("binding_bind_output_memory", binding, "logits", self.objects.memory("cpu"))
        return binding

    def call(self, name, *arguments):
        abi.call(f"binding_{name}", self.binding, *arguments)

    def bind(self, arrays):
        for name, given in arrays.items():
            array = np.ascontiguousarray(given)
            element = helper.np_dtype_to_tensor_dtype(array.dtype)
            tensor = self.objects.allocate(array.shape, element=element)
            abi.write(tensor, array)
            self.call("bind_input", name, tensor)

    def bind_row_inputs(self):
        self.bind(self.model.row_inputs(self.sources))

    def feed(self, count):
        fresh = self.random.integers(3, VOCABULARY, (len(self.sources), count))
        self.bind(self.model.inputs(fresh))
        self.call("run")
        before = self.tokens.shape[1]
        self.tokens = np.concatenate([self.tokens, fresh], axis=1)
        logits = abi.read(self.objects.output(self.binding, "logits"))
        for row, (source, padding) in enumerate(zip(self.sources, self.padding, strict=True)):
            real = before + count - max(padding, before)
            if real > 0:
                alone = self.model.logits(source, self.tokens[row, padding:])
                np.testing.assert_allclose(logits[row, -real:], alone[-real:], atol=1e-3)

    def truncate(self, length):
        self.call("truncate_state", length)
        self.tokens = self.tokens[:, :length]

    def reorder(self, rows):
        self.call("reorder_state", *integers(rows))
        self.tokens = self.tokens[rows]
        self.padding = [self.padding[row] for row in rows]
        self.sources = [self.sources[row] for row in rows]

    def fork(self):
        """Goes on in a fork, after the source has been reset."""
        target = self.new_binding()
        self.call("fork_state", target)
        self.call("reset_state")
        self.binding = target
        self.bind_row_inputs()
