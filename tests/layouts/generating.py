"""Takes a generator through the C ABI, and holds each answer to its sequence's logits alone."""

from ctypes import byref, c_char_p, c_float, c_int64

import numpy as np
from onnx import helper

from tests.core.providers import abi
from tests.layouts.decoding import DEVICE, integers

NEW_TOKENS = 6
# Enough for all of a tiny model's vocabulary.
ALTERNATIVES = 64


class Generating:
    """`model` is as for Decoding."""

    def __init__(self, objects, model):
        self.objects, self.model = objects, model
        settings = abi.options({"device": DEVICE, "intra_op_threads": 1})
        session = objects.own("session", abi.get("session_open", model.path, *settings))
        options = abi.options({"max_sequences": 3, "max_tokens": 40, "prefill_chunk": 3})
        self.generator = objects.own("generator", abi.get("generator_create", session, *options))

    def describe(self):
        return dict(abi.pairs("generator_describe", self.generator))

    def submit(self, source, prompt):
        arrays = self.model.row_inputs([source])
        tensors = []
        for array in arrays.values():
            element = helper.np_dtype_to_tensor_dtype(array.dtype)
            tensors.append(self.objects.allocate(array.shape, element=element))
            abi.write(tensors[-1], array)
        names = (c_char_p * len(arrays))(*map(str.encode, arrays))
        options = abi.options({"max_new_tokens": NEW_TOKENS, "log_probabilities": ALTERNATIVES})
        request = *integers(prompt), names, *integers(tensors), *options
        return self.objects.own("generation", abi.get("generator_submit", self.generator, *request))

    def check(self, source, prompt, generation):
        abi.call("generation_wait", generation)
        answer, count = (c_int64 * NEW_TOKENS)(), c_int64()
        abi.call("generation_read", generation, 0, 0, answer, None, NEW_TOKENS, byref(count), None)
        assert count.value == NEW_TOKENS
        alone = self.model.logits(source, np.array([*prompt, *answer[:-1]]))[-NEW_TOKENS:]
        for index, logits in enumerate(alone):
            ids, scores = (c_int64 * ALTERNATIVES)(), (c_float * ALTERNATIVES)()
            assert abi.get("generation_get_alternatives", generation, index, ids, scores) == len(
                logits
            )
            assert answer[index] == ids[0]
            expected = logits - np.logaddexp.reduce(logits)
            np.testing.assert_allclose(
                scores[: len(logits)], expected[ids[: len(logits)]], atol=1e-3
            )
