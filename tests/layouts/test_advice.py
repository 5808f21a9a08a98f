"""Each refusal that gives advice: the advice is followed, and the result must then be right."""

import numpy as np
import onnx
import pytest

from tests.core.providers import abi
from tests.layouts.decoding import DEVICE, Decoder, Decoding, integers
from tests.models import FLOAT, constant, decoders, graph, layouts, node, tensor

ONE = constant("one", [1], np.int64)
ATTENTION_PAIRS = {
    f"pair.present.{layer}.{half}": f"past_key_values.{layer}.{half}"
    for layer in range(2)
    for half in decoders.HALVES
}


def refused(advice):
    return pytest.raises(abi.Error, match=advice)


@pytest.fixture
def objects():
    with abi.Objects() as made:
        yield made


@pytest.fixture
def saved(tmp_path):
    def save(built):
        onnx.save(built, tmp_path / "model.onnx")
        return tmp_path / "model.onnx"

    return save


class Small:
    """A binding of a small model with the input x and the output y."""

    def __init__(self, objects, path):
        self.objects = objects
        settings = abi.options({"device": DEVICE, "optimization": "none"})
        session = objects.own("session", abi.get("session_open", path, *settings))
        self.binding = objects.own("binding", abi.get("binding_create", session, None, 0))

    def call(self, name, *arguments):
        abi.call(f"binding_{name}", self.binding, *arguments)

    def bind_cache(self, options=()):
        self.call("bind_kv_cache", 8, *abi.options(dict(options)))

    def bind_state(self, initial=None, **options):
        start = 0 if initial is None else self.objects.tensor(initial)
        self.call("bind_state", "present", "past", start, *abi.options(options))

    def run(self, x):
        self.call("bind_input", "x", self.objects.tensor(x))
        self.call("run")
        return abi.read(self.objects.output(self.binding, "y")).tolist()


def opaque(operator, x, past, present, extra=(), **attributes):
    """present = operator(past, x), and y is the same. Expand hides which axes are which."""
    nodes = [
        node("Expand", "past one", "held"),
        node("Expand", "x one", "new"),
        node(operator, "held new", "present", **attributes),
        node("Identity", "present", "y"),
    ]
    inputs = [tensor("x", FLOAT, x), tensor("past", FLOAT, past), *extra]
    return graph(nodes, inputs, [tensor(name, FLOAT, present) for name in ("y", "present")], [ONE])


def test_naming_the_pairs_the_mask_and_the_positions(objects, saved):
    model = Decoder(saved(decoders.decoder_odd_names()), tokens_input="words")
    with refused("option pair.OUTPUT"):
        Decoding(objects, model, [0, 2])
    options = {f"pair.b{index}": f"a{index}" for index in range(4)}
    with refused("set the option mask_input"):
        Decoding(objects, model, [0, 2], options=options)
    options |= {"mask_input": "visible", "positions_input": "places"}
    decoding = Decoding(objects, model, [0, 2], options=options)
    for count in (3, 1):
        decoding.feed(count)


def test_naming_the_input_that_holds_the_tokens(objects, saved):
    other = tensor("other", FLOAT, ["p", "q"])
    built = opaque("Concat", ["a", "b"], [1, "past_length"], [1, "all"], [other], axis=1)
    small = Small(objects, saved(built))
    with refused("tokens_input to one of x, other"):
        small.bind_cache()
    small.bind_cache({"tokens_input": "x"})
    small.call("bind_input", "other", objects.tensor([[0]]))
    small.run([[1, 2]])
    assert small.run([[3]]) == [[1, 2, 3]]


def test_naming_the_axis_of_the_tokens_and_then_the_other_sizes(objects, saved):
    built = opaque("Concat", [None] * 3, [None] * 3, [None] * 3, axis=1)
    small = Small(objects, saved(built))
    with refused("set the option sequence_axis"):
        small.bind_cache()
    with refused("set dimension.2"):
        small.bind_cache({"sequence_axis": 1})
    small.bind_cache({"sequence_axis": 1, "dimension.2": 2})
    small.run([[[1, 2]]])
    assert small.run([[[3, 4]]]) == [[[1, 2], [3, 4]]]


def test_binding_a_pair_that_cannot_grow_as_state_and_naming_its_batch(objects, saved):
    small = Small(objects, saved(opaque("Add", [2, 1], [2, 1], [2, 1])))
    with refused("bind each pair with bind_state"):
        small.bind_cache()
    small.bind_state()
    small.run([[1], [2]])
    with refused("bind it with the option batch_axis"):
        small.call("reorder_state", *integers([1, 0]))
    small.bind_state(batch_axis=0)
    small.run([[1], [2]])
    small.call("reorder_state", *integers([1, 0]))
    assert small.run([[10], [20]]) == [[12], [21]]


def test_giving_a_pair_without_a_shape_an_initial_value_and_its_axis(objects, saved):
    small = Small(objects, saved(opaque("Concat", [1, "n"], None, None, axis=1)))
    for declare in (small.bind_cache, small.bind_state):
        with refused("initial value.*if it grows, the option axis"):
            declare()
    small.bind_state([[7]], axis=1)
    small.run([[1, 2]])
    assert small.run([[3]]) == [[7, 1, 2, 3]]


@pytest.mark.parametrize(
    ("operator", "attributes", "axis", "expected"),
    [("Concat", {"axis": 1}, 1, [[1, 2]]), ("Add", {}, "none", [[3]])],
)
def test_saying_which_axis_of_state_grows(objects, saved, operator, attributes, axis, expected):
    built = opaque(operator, ["m", "n"], ["a", "b"], ["c", "d"], **attributes)
    small = Small(objects, saved(built))
    with refused("set the option axis to a number, or to none"):
        small.bind_state()
    if axis == "none":
        with refused("set dimension.b"):
            small.bind_state(axis=axis)
    small.bind_state(axis=axis, **({"dimension.b": 1} if axis == "none" else {}))
    small.run([[1]])
    assert small.run([[2]]) == expected


def test_giving_state_beside_a_cache_the_same_batch(objects, saved):
    plain = layouts.hybrid(decoders.concat_attention)
    model = Decoder(saved(layouts.hybrid(decoders.gqa_attention)), plain)
    decoding = Decoding(objects, model, [0, 2], options=ATTENTION_PAIRS)
    ports = "present.0.conv", "past.0.conv"
    decoding.call("bind_state", *ports, 0, None, 0)
    with refused("bind it with the options batch and batch_axis"):
        decoding.feed(3)
    decoding.call("bind_state", *ports, 0, *abi.options({"batch": 2, "batch_axis": 0}))
    for count in (3, 1):
        decoding.feed(count)


def test_leaving_out_an_output_that_has_no_rows(objects, saved):
    decoding = Decoding(objects, Decoder(saved(decoders.decoder_gqa_watched())), [0, 2])
    decoding.call("bind_output_memory", "past_size", objects.memory("cpu"))
    with refused("past_size.*bind only the other outputs"):
        decoding.feed(3)
    decoding.call("clear_outputs")
    decoding.call("bind_output_memory", "logits", objects.memory("cpu"))
    decoding.feed(3)


def test_naming_the_axes_of_an_output(objects, saved):
    built = decoders.decoder(decoders.gqa_attention)
    built.graph.initializer.append(ONE)
    built.graph.node.extend(
        [node("Expand", "logits one", "same"), node("Transpose", "same", "turned", perm=[2, 1, 0])]
    )
    built.graph.output.append(tensor("turned", FLOAT, ["u", "v", "w"]))
    model = Decoder(saved(built))

    def turned_and_logits(options):
        decoding = Decoding(objects, model, [0, 1], options=options)
        decoding.call("bind_output_memory", "turned", objects.memory("cpu"))
        decoding.feed(2)
        return [abi.read(objects.output(decoding.binding, name)) for name in ("turned", "logits")]

    with refused("set the option batch_axis.turned"):
        turned_and_logits({})
    with refused("set the option token_axis.turned"):
        turned_and_logits({"batch_axis.turned": 2})
    turned, logits = turned_and_logits({"batch_axis.turned": 2, "token_axis.turned": 1})
    np.testing.assert_array_equal(turned.T, logits)


@pytest.mark.skipif(DEVICE != "cpu", reason="only the CPU can be told to keep just the window")
def test_forking_a_window_into_a_cache_that_keeps_only_the_window_too(objects, saved):
    model = Decoder(saved(layouts.windowed(slides=True)), layouts.windowed(slides=False))
    decoding = Decoding(objects, model, [0], options={"window_only": "true"})
    decoding.feed(layouts.WINDOW + 2)
    target = decoding.new_binding()
    abi.call("binding_bind_kv_cache", target, 40, None, 0)
    with refused("bind both caches with the option window_only"):
        decoding.call("fork_state", target)
    abi.call("binding_bind_kv_cache", target, 40, *abi.options({"window_only": "true"}))
    decoding.call("fork_state", target)
    decoding.binding = target
    decoding.feed(1)


def test_running_prompts_of_one_length_where_rows_cannot_run_alone(objects, saved):
    built = layouts.replace_dimensions(layouts.hybrid(decoders.gqa_attention), batch_size=2)
    model = Decoder(saved(built), layouts.hybrid(decoders.concat_attention))
    with refused("run prompts of one length together"):
        Decoding(objects, model, [0, 1]).feed(3)
    decoding = Decoding(objects, model, [0, 0])
    for count in (3, 1):
        decoding.feed(count)
