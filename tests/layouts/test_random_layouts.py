"""Random decoders whose sizes are often equal and whose dimensions have other names: each run is
right, or refused with advice that makes it right.
ORTBIND_TEST_SEED plays other ones.
"""

import os
import re

import numpy as np
import onnx
import onnxruntime
import pytest

from tests.core.providers import abi
from tests.layouts.decoding import DEVICE, Decoding, whole_run
from tests.models import FLOAT, layouts, tensor
from tests.models._graph_builder import GraphBuilder
from tests.models.decoders import NEW, Size, concat_attention, decoder, gqa_attention

SEED = int(os.environ.get("ORTBIND_TEST_SEED", "0"))
TRIALS = 100 if DEVICE == "cpu" else 25
NAMES = [*NEW, "past_sequence_length", "total_sequence_length", "room", "heads", "head"]


class RandomDecoder:
    """Beside its logits it adds `bonus`, a number for each token; `bias`, one for each row; and the
    sum of `table`, a square that belongs to neither.
    """

    def __init__(self, random, size_like, folder):
        attention = random.choice([concat_attention, gqa_attention, layouts.scatter_attention])
        head = 8 if attention is gqa_attention else size_like()
        self.size = Size(layers=1, heads=size_like(), head=head)
        self.is_hybrid = random.random() < 0.3
        self.bonus_is_transposed = random.random() < 0.3
        self.extras = [name for name in ("bonus", "bias", "table") if random.random() < 0.4]
        self.table = np.triu(np.ones((size_like(),) * 2, np.float32))
        built = self.build(attention)
        self.plain = onnxruntime.InferenceSession(self.build(concat_attention).SerializeToString())
        self.add_extras(built, random)
        self.rename(built, random)
        self.path = folder / "model.onnx"
        onnx.save(built, self.path)

    def build(self, attention):
        built = (layouts.hybrid if self.is_hybrid else decoder)(attention, size=self.size)
        return layouts.as_scatter(built) if attention is layouts.scatter_attention else built

    def add_extras(self, built, random):
        g = GraphBuilder(prefix="extra_")
        logits = "plain_logits"
        layouts.rename_value(built, "logits", logits)
        for name in self.extras:
            # Expand hides an input's axes from whoever reads the graph.
            value = g("Expand", name, [1]) if random.random() < 0.3 else name
            if name == "bonus":
                shape = NEW[::-1] if self.bonus_is_transposed else NEW
                value = g("Transpose", value) if self.bonus_is_transposed else value
                value = g("Unsqueeze", value, [2])
            elif name == "bias":
                shape, value = NEW[:1], g("Unsqueeze", value, [1, 2])
            else:
                shape, value = ["side", "side"], g("ReduceSum", value, keepdims=0)
            logits = g("Add", logits, value)
            built.graph.input.append(tensor(name, FLOAT, shape))
        g("Identity", logits, to_name="logits")
        layouts.append(built, g)

    def rename(self, built, random):
        if random.random() < 0.5:
            for port in layouts.cache_ports(built):
                dimensions = port.type.tensor_type.shape.dim
                if len(dimensions) == 4:
                    dimensions[1].dim_param, dimensions[3].dim_param = "heads", "head"
        style = random.integers(4)
        shuffled = dict(zip(NAMES, map(str, random.permutation(NAMES)), strict=True))
        for port in layouts.ports(built):
            for axis, dimension in enumerate(port.type.tensor_type.shape.dim):
                if (name := dimension.dim_param) and style == 1:
                    dimension.dim_param = shuffled.get(name, name)
                elif name and style == 2:
                    dimension.dim_param = f"{port.name}_dynamic_axes_{axis + 1}"
                elif name and style == 3:
                    dimension.ClearField("dim_param")

    def truth(self, option):
        """The right value of an option that a refusal names."""
        transposed = int(self.bonus_is_transposed)
        return {
            "batch_axis.bonus": transposed,
            "token_axis.bonus": 1 - transposed,
            "batch_axis.bias": 0,
            "token_axis.bias": "none",
            "batch_axis.table": "none",
            "token_axis.table": "none",
        }[option]

    def inputs(self, tokens):
        bonus = tokens.astype(np.float32)
        extra = {"bonus": bonus.T if self.bonus_is_transposed else bonus}
        return {"input_ids": tokens, **(extra if "bonus" in self.extras else {})}

    def row_inputs(self, sources):
        arrays = {"bias": 100 * np.array(sources, np.float32), "table": self.table}
        return {name: array for name, array in arrays.items() if name in self.extras}

    def logits(self, source, tokens):
        added = {"bonus": tokens[:, None], "bias": 100 * source, "table": self.table.sum()}
        return whole_run(self.plain, tokens) + sum(added[name] for name in self.extras)


def play(seed, folder, advised):
    """`advised` lists the options that earlier attempts were told to set."""
    random = np.random.default_rng(seed)
    favourite = int(random.choice([2, 3, 8], p=[0.45, 0.45, 0.1]))

    def size_like():
        return favourite if random.random() < 0.75 else int(random.integers(1, 5))

    model = RandomDecoder(random, size_like, folder)
    batch, prompt = size_like(), size_like()
    padding = random.integers(0, prompt + 1, batch) * (random.random() < 0.7)
    with abi.Objects() as objects:
        options = {option: model.truth(option) for option in advised}
        decoding = Decoding(objects, model, padding, seed, options)
        decoding.feed(prompt)
        for action in random.integers(4, size=4):
            if action == 1 and not model.is_hybrid:
                decoding.truncate(int(random.integers(1, decoding.tokens.shape[1] + 1)))
            elif action == 2:
                decoding.reorder(list(random.integers(len(decoding.sources), size=size_like())))
                # The other advice for an input in the old order is to bind it in the new one.
                if random.random() < 0.7 or "batch_axis.bias" in advised:
                    decoding.bind_row_inputs()
            elif action == 3:
                decoding.fork()
            decoding.feed(int(random.choice([1, size_like()])))


@pytest.mark.parametrize("trial", range(TRIALS))
def test_each_run_is_right_or_refused_with_advice_that_works(trial, tmp_path):
    advised = []
    while True:
        try:
            return play([SEED, trial], tmp_path, advised)
        except abi.Error as refusal:
            advice = re.search(r"set the option (\S+)", str(refusal))
            if not advice or advice[1] in advised:
                raise
            advised.append(advice[1])
