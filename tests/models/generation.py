"""Decoders for the generator. They keep the weights of decoders.py and of layouts.py."""

from collections.abc import Callable
from functools import partial

import numpy as np
from onnx import ModelProto, numpy_helper

from tests.models import FLOAT, INT64, model, node, register, tensor
from tests.models._graph_builder import GraphBuilder
from tests.models.decoders import NEW, SMALL, concat_attention, decoder, gqa_attention
from tests.models.layouts import append, hybrid, prepend, rename_value, replace_dimensions

POISON = SMALL.vocabulary - 1


def add_to_logits(built: ModelProto, term: Callable[[GraphBuilder], str]) -> ModelProto:
    rename_value(built, "logits", "plain_logits")
    g = GraphBuilder(prefix="added_")
    g("Add", "plain_logits", term(g), to_name="logits")
    append(built, g)
    return built


def poisoned(build: Callable[[], ModelProto]) -> ModelProto:
    """The last token of the vocabulary puts NaN into the cache and into its own logits."""
    built = build()
    lookup = next(each for each in built.graph.node if "input_ids" in each.input[1:])
    words = next(each for each in built.graph.initializer if each.name == lookup.input[0])
    table = numpy_helper.to_array(words).copy()
    table[POISON] = np.nan
    words.CopyFrom(numpy_helper.from_array(table, words.name))
    # Some devices clip a NaN to a number, so the logits get theirs directly.
    return add_to_logits(built, lambda g: g("Gather", g.fixed(table[:, :1] * 0), "input_ids"))


register("poisoned_concat.onnx", partial(poisoned, partial(decoder, concat_attention)))
register("poisoned_gqa.onnx", partial(poisoned, partial(decoder, gqa_attention)))
register("poisoned_hybrid.onnx", partial(poisoned, partial(hybrid, gqa_attention)))


@model
def decoder_brittle() -> ModelProto:
    """On the CPU, a run fails if any of its rows has the last token of the vocabulary."""

    def term(g: GraphBuilder) -> str:
        return g("Gather", g.fixed([[0]]), g("Div", "input_ids", POISON))

    return add_to_logits(decoder(gqa_attention), term)


@model
def decoder_last_logits() -> ModelProto:
    """Gives the logits of only the last `logits_to_keep` tokens."""
    built = decoder(gqa_attention)
    head = built.graph.node.pop()
    g = GraphBuilder(prefix="last_")
    start = g("Neg", g("Unsqueeze", "logits_to_keep", [0]))
    g("MatMul", g("Slice", head.input[0], start, [2**62], [1]), head.input[1], to_name="logits")
    append(built, g)
    built.graph.input.append(tensor("logits_to_keep", INT64, []))
    built.graph.output[0].type.tensor_type.shape.dim[1].dim_param = "kept"
    return built


@model
def decoder_quantized() -> ModelProto:
    """Rounds its logits with one scale for the whole run."""
    built = decoder(concat_attention)
    rename_value(built, "logits", "plain_logits")
    built.graph.node.append(node("DynamicQuantizeLinear", "plain_logits", "rounded scale zero"))
    built.graph.node.append(node("DequantizeLinear", "rounded scale zero", "logits"))
    return built


@model
def decoder_one_row() -> ModelProto:
    return replace_dimensions(decoder(concat_attention), batch_size=1)


@model
def decoder_one_token() -> ModelProto:
    return replace_dimensions(decoder(concat_attention), sequence_length=1)


@model
def decoder_of_embeddings() -> ModelProto:
    built = decoder(gqa_attention)
    rename_value(built, "input_ids", "ids")
    g = GraphBuilder(prefix="embeds_")
    g("ArgMax", "inputs_embeds", axis=2, keepdims=0, to_name="ids")
    prepend(built, g)
    built.graph.input[0].CopyFrom(tensor("inputs_embeds", FLOAT, [*NEW, SMALL.vocabulary]))
    return built
