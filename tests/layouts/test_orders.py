"""Runs, failed runs, truncations, reorders, forks and resets in any order, for each kind of cache.
ORTBIND_TEST_SEED plays other ones.
"""

import os
from functools import partial

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from tests.core.providers import abi
from tests.layouts.decoding import DEVICE, VOCABULARY, Decoder, Decoding, integers
from tests.layouts.generating import Generating
from tests.models import BOOL, INT64, layouts, tensor
from tests.models._graph_builder import GraphBuilder
from tests.models.decoders import SMALL, concat_attention, decoder, gqa_attention

SEED = int(os.environ.get("ORTBIND_TEST_SEED", "0"))
TRIALS = 3 if DEVICE == "cpu" else 1
# Decoding never feeds this token.
NAN_TOKEN = 2
MOST_TOKENS = 30


def masked_scatter_attention(g, inputs):
    """Reads the whole buffer, and gives what the mask hides a weight of zero."""
    inputs.append(tensor("write_indices", INT64, ["batch_size"]))
    inputs.append(tensor("attention_mask", INT64, ["batch_size", "room"]))
    fresh, room = (g("Range", 0, g.extent(name, 1), 1) for name in ("input_ids", "attention_mask"))
    queries = g("Unsqueeze", g("Add", g("Unsqueeze", "write_indices", [1]), fresh), [1, 3])
    unmasked = g("Unsqueeze", g("Cast", "attention_mask", to=BOOL), [1, 2])
    seen = g("And", g("LessOrEqual", room, queries), unmasked)
    bias = g("Where", seen, g.fixed(0), g.fixed(-10000))

    def attend(query, new, past, present):
        for added, old, name in zip(new, past, present, strict=True):
            g("TensorScatter", old, g.heads(added), "write_indices", axis=2, to_name=name)
        return g.attend(query, *present, bias)

    return attend


def counting_from(source):
    """A GroupQueryAttention decoder that computes its positions from this input."""
    built = decoder(gqa_attention)
    built.graph.input.remove(next(p for p in built.graph.input if p.name == "position_ids"))
    g = GraphBuilder(prefix="counted_")
    count = g.extent("input_ids", 1)
    if source == "attention_mask":
        every = g("Max", g("Sub", g("CumSum", source, 1), 1), 0)
        positions = g("Slice", every, g("Unsqueeze", g("Neg", count), [0]), [2**31], [1])
    elif source == "cache_position":
        built.graph.input.append(tensor(source, INT64, ["sequence_length"]))
        positions = g("Unsqueeze", source, [0])
    else:
        built.graph.input.append(tensor(source, INT64, []))
        positions = g("Unsqueeze", g("Add", g("Range", 0, count, 1), source), [0])
    g("Identity", positions, to_name="position_ids")
    layouts.prepend(built, g)
    return built


BUILDERS = {
    "concat": partial(decoder, concat_attention),
    "gqa": partial(decoder, gqa_attention),
    "hybrid": partial(layouts.hybrid, gqa_attention),
    "scatter": layouts.decoder_scatter,
    "masked_scatter": lambda: layouts.as_scatter(decoder(masked_scatter_attention)),
    **{
        source: partial(counting_from, source)
        for source in ("attention_mask", "cache_position", "past_sequence_length")
    },
}


@pytest.fixture(params=BUILDERS)
def kind(request):
    return request.param


@pytest.fixture(params=["true", "false"], ids=["in_place", "apart"])
def start(request, kind, tmp_path):
    """Starts a Decoding of a model whose NAN_TOKEN has an embedding of NaNs."""
    built = BUILDERS[kind]()
    words = next(w for w in built.graph.initializer if w.dims == [VOCABULARY, SMALL.width])
    values = numpy_helper.to_array(words).copy()
    values[NAN_TOKEN] = np.nan
    words.CopyFrom(numpy_helper.from_array(values, words.name))
    onnx.save(built, tmp_path / "model.onnx")
    plain = layouts.hybrid(concat_attention) if kind == "hybrid" else None
    model = Decoder(tmp_path / "model.onnx", plain)
    with abi.Objects() as objects:
        yield partial(Decoding, objects, model, options={"in_place": request.param})


def test_a_generator_batches_or_serves_in_turn_but_is_right(kind, tmp_path):
    onnx.save(BUILDERS[kind](), tmp_path / "model.onnx")
    plain = layouts.hybrid(concat_attention) if kind == "hybrid" else None
    with abi.Objects() as objects:
        generating = Generating(objects, Decoder(tmp_path / "model.onnx", plain))
        if kind in {"cache_position", "past_sequence_length"}:
            assert "counts positions" in generating.describe()["unbatched_because"]
        prompts = [[3, 1, 4, 1, 5], [9], [3, 1, 4, 6], [5, 8]]
        answers = [generating.submit(0, prompt) for prompt in prompts]
        for prompt, answer in zip(prompts, answers, strict=True):
            generating.check(0, prompt, answer)


def feed_nans(decoding, last=NAN_TOKEN):
    tokens = np.full((len(decoding.sources), 4), NAN_TOKEN)
    tokens[-1, -1] = last
    decoding.bind({"input_ids": tokens})
    decoding.call("run")


def reset(decoding, padding):
    decoding.call("reset_state")
    decoding.call("set_padding", *integers(padding))
    decoding.padding, decoding.sources = list(padding), list(range(len(padding)))
    decoding.tokens = np.zeros((len(padding), 0), np.int64)


def test_a_padded_row_goes_on_with_its_own_positions(start):
    decoding = start([0, 2])
    for count in (3, 1):
        decoding.feed(count)
    decoding.reorder([1])
    for count in (3, 1):
        decoding.feed(count)


def test_nans_do_not_outlast_a_reset_or_a_truncation(start, kind):
    decoding = start([0, 0])
    feed_nans(decoding)
    reset(decoding, [0, 0])
    decoding.feed(1)
    if kind != "hybrid":
        feed_nans(decoding)
        decoding.truncate(1)
        decoding.feed(1)


@pytest.mark.parametrize("trial", range(TRIALS))
def test_any_order_of_calls_is_right(start, kind, trial):
    random = np.random.default_rng([SEED, trial])
    batch = int(random.integers(1, 4))
    decoding = start(random.integers(4, size=batch), trial)
    for action in random.choice(["feed"] * 5 + ["truncate", "reorder", "fork", "nans", "fail"], 20):
        length = decoding.tokens.shape[1]
        if action == "feed" and length < MOST_TOKENS:
            decoding.feed(int(random.choice([1, 1, 2, 5])))
        elif action == "truncate" and length > 0 and kind != "hybrid":
            decoding.truncate(int(random.integers(1, length + 1)))
        elif action == "reorder":
            rows = random.integers(len(decoding.sources), size=random.integers(1, 5))
            decoding.reorder(list(rows))
        elif action == "fork":
            decoding.fork()
        elif action == "nans":
            feed_nans(decoding)
            reset(decoding, random.integers(4, size=batch))
        # Only the CPU checks an index.
        elif action == "fail" and DEVICE == "cpu":
            with pytest.raises(abi.Error, match="Gather"):
                feed_nans(decoding, last=VOCABULARY)
