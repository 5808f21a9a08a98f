"""What `ortbind inspect` shows."""

import onnx

from tests.models import FLOAT, graph, node, tensor


def test_json_has_the_whole_model(cli):
    port = {
        "kind": "tensor",
        "type": "float32",
        "shape": ["n", 2],
        "description": "float32[n, 2]",
        "memory": "cpu",
    }
    assert cli.json("inspect", cli.model("described")) == {
        "device": "cpu",
        "inputs": [port | {"name": "x"}],
        "initializers": [],
        "outputs": [port | {"name": "y"}],
        "state": [],
        "metadata": {
            "producer": "the tests",
            "domain": "dev.ortbind",
            "version": 7,
            "description": "A model that describes itself",
            "graph_name": "described",
            "graph_description": "One product",
            "custom": {"licence": "none", "größe": "小"},
        },
    }


def test_text_has_a_section_for_each_part(cli):
    lines = cli.succeed("inspect", cli.model("overridable")).stdout.splitlines()
    assert lines[1:] == [
        *["", "Inputs", "  x  float32[n, 2]  in cpu"],
        *["", "Inputs with a default", "  w  float32[2, 2]  in cpu"],
        *["", "Outputs", "  y  float32[n, 2]  in cpu"],
        *["", "Metadata", "  graph name  test"],
    ]


def test_scalars_unknown_ranks_and_unnamed_dimensions_differ(cli):
    shapes = {"a": [], "b": None, "c": [None, 3]}
    inputs = [tensor(name, FLOAT, shape) for name, shape in shapes.items()]
    model = graph([node("Sum", "a b c", "y")], inputs, [tensor("y", FLOAT, None)])
    report = cli.json("inspect", cli.model(model))
    assert {each["name"]: each["shape"] for each in report["inputs"]} == shapes


def test_a_decoders_state_pairs_are_listed(cli):
    model = cli.model("decoder_concat")
    outputs = [output.name for output in onnx.load(model).graph.output]
    expected = [
        {"output": name, "input": name.replace("present", "past_key_values")}
        for name in outputs
        if name.startswith("present")
    ]
    assert expected
    assert cli.json("inspect", model)["state"] == expected
    lines = [line.split() for line in cli.succeed("inspect", model).stdout.splitlines()]
    assert [expected[0]["output"], "->", expected[0]["input"]] in lines


def test_a_caches_layout_has_roles_axes_sources_and_its_size(cli):
    report = cli.json("inspect", cli.model("hybrid_gqa"))
    ports = {port.pop("name"): list(port.values()) for port in report["layout"]}
    assert ports["past_key_values.0.key"] == [
        False,
        "attention_cache",
        "graph",
        0,
        "graph",
        2,
        "graph",
    ]
    assert ports["present.0.conv"] == [True, "recurrent", "convention", 0, "graph", None, None]
    assert ports["attention_mask"] == [
        False,
        "mask",
        "convention",
        0,
        "convention",
        1,
        "convention",
    ]
    # Two layers of keys and values, each two heads of eight float32.
    assert report["cache_bytes_per_token"] == 2 * 2 * 2 * 8 * 4
    text = " ".join(cli.succeed("inspect", cli.model("cache_by_heads")).stdout.split())
    assert (
        "x tokens (dimension_names) batch on 0 (convention) tokens on 2 (dimension_names)" in text
    )
    assert "The cache takes 16 bytes a token in each row." in text
    unknown = cli.json("inspect", cli.model("decoder_open_sizes"), "--option", "optimization=none")
    assert unknown["cache_bytes_per_token"] is None


def test_a_model_cannot_drive_the_terminal(cli):
    name = "x\x1b[2J\x9b"
    inputs, outputs = [tensor(name, FLOAT, [1])], [tensor("y", FLOAT, [1])]
    model = cli.model(graph([node("Neg", [name], "y")], inputs, outputs))
    assert r"x\x1b[2J\x9b" in cli.succeed("inspect", model).stdout
    assert r"x\x1b[2J\x9b" in cli.fail("run", model, "--output-dir=out")
    assert cli.json("inspect", model)["inputs"][0]["name"] == name


def test_json_stays_valid_when_metadata_is_not_utf8(cli):
    broken = cli.model("described").read_bytes().replace(b"the tests", b"the \xffests")
    (cli.folder / "broken.onnx").write_bytes(broken)
    assert cli.json("inspect", "broken.onnx")["metadata"]["producer"] == "the \ufffdests"


def test_session_options_reach_the_session(cli):
    report = cli.json("inspect", cli.model("linear"), "--option", "dimension.n=5")
    assert report["inputs"][0]["shape"] == [5, 2]
