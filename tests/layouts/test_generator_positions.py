"""Decoders that compute their positions in ways that a generator has to notice."""

import onnx
import pytest

from tests.core.providers import abi
from tests.layouts.decoding import Decoder
from tests.layouts.generating import Generating
from tests.models import INT64, layouts
from tests.models._graph_builder import GraphBuilder
from tests.models.decoders import concat_attention, decoder, gqa_attention


def with_positions(attention, compute):
    built = decoder(attention)
    layouts.rename_value(built, "position_ids", "computed_positions")
    g = GraphBuilder(prefix="positions_")
    g("Identity", compute(g), to_name="computed_positions")
    layouts.prepend(built, g)
    return built


@pytest.fixture
def start(tmp_path):
    def generating(built, plain=None):
        onnx.save(built, tmp_path / "model.onnx")
        return Generating(objects, Decoder(tmp_path / "model.onnx", plain))

    with abi.Objects() as objects:
        yield generating


def test_an_offset_leaves_fewer_positions(start):
    built = with_positions(concat_attention, lambda g: g("Add", "position_ids", 30))
    assert start(built).describe()["max_tokens"] == str(64 - 30)


def test_a_prompt_is_one_run_if_its_longest_position_chooses_the_table(start):
    def shifted_when_long(g):
        is_long = g("GreaterOrEqual", g("ReduceMax", "position_ids", keepdims=0), 16)
        return g("Add", "position_ids", g("Mul", g("Cast", is_long, to=INT64), 32))

    built = with_positions(concat_attention, shifted_when_long)
    generating = start(built, built)
    assert "longest row" in generating.describe()["unbatched_because"]
    prompt = list(range(3, 23))
    generating.check(0, prompt, generating.submit(0, prompt))


def test_positions_that_end_with_the_mask_are_served_in_turn(start):
    def last_places(g):
        end = g("Shape", "attention_mask", start=1)
        return g("Slice", list(range(64)), g("Sub", end, g("Shape", "input_ids", start=1)), end)

    built = with_positions(gqa_attention, last_places)
    built.graph.input.remove(next(p for p in built.graph.input if p.name == "position_ids"))
    assert "counts positions" in start(built).describe()["unbatched_because"]
