"""ONNX models: exported ones against fields measured in their frameworks, and small graphs written here."""

import base64
import json
import random
import sys
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper, parser

from core.axes import Bins, Broadcast
from core.base import InputError
from core.budget import Budget
from core.geometry import lay_out
from core.layers import AvgPool, Join, Normalize, Pad
from data.readers.onnx import read_model
from tests.networks import fields

FOLDER = Path(__file__).parents[1] / "fixtures" / "onnx"
MEASURED = [
    pytest.param(name, case, id=f"{name}-{case['input'][0]}x{case['input'][1]}")
    for path in sorted(FOLDER.glob("*.json"))
    for case in json.loads(path.read_text("utf-8"))
    for name in case["files"]
]


def exported(name):
    return read_model((FOLDER / f"{name}.onnx").read_bytes())


def graph(body, shape="1,2,8,8", opset=19):
    """A model from x to y. `w` is a 3×3 kernel from two channels to two."""
    header = f'<ir_version: 9, opset_import: ["": {opset}, "custom": 1]>'
    model = parser.parse_model(f"{header} g (float[{shape}] x) => (float[] y) {{ {body} }}")
    model.graph.initializer.append(numpy_helper.from_array(np.ones((2, 2, 3, 3), np.float32), "w"))
    return model


def network_at(model, size=None):
    reading = model.read(size or model.size, Budget())
    return reading.network, reading.stopped


def read(body, size=None, **options):
    model = read_model(graph(body, **options).SerializeToString())
    return network_at(model, size)


def understood(model, size=None):
    network, refusal = network_at(model, size)
    assert refusal is None
    return network


def kinds(network):
    return [node.kind for node in network.nodes[1:]]


def columns_read(body, width, opset=19):
    """For each output of a 1-D graph, the inputs in its field. `k` is a kernel of three taps."""
    network, refusal = read(f"k = Constant<value = float[1,1,3] {{1,1,1}}>() {body}", shape=f"1,1,{width}", opset=opset)
    assert refusal is None
    return [np.flatnonzero(field.mask()).tolist() for field in fields(network, (1, width)).values()]


@pytest.mark.parametrize(("name", "case"), MEASURED)
def test_every_unit_reads_the_pixels_that_change_it_in_the_source_framework(name, case):
    size = tuple(case["input"])
    network = understood(exported(name), size)
    assert lay_out(network, size)[-1].size == tuple(case["output"])
    masks = np.array([field.mask() for field in fields(network, size).values()])
    measured = np.unpackbits(np.frombuffer(zlib.decompress(base64.b64decode(case["fields"])), np.uint8))
    np.testing.assert_array_equal(masks, measured[: masks.size].reshape(masks.shape))
    assert network.last_map == len(network.nodes) - 1
    assert len({node.name for node in network.nodes}) == len(network.nodes)


def test_resnet18_without_its_weights_file_has_a_field_of_435_and_a_jump_of_32():
    network = understood(exported("dynamo_resnet18"))
    stage = lay_out(network, (224, 224))[network.last_map]
    assert (stage.r, stage.jump, stage.size) == ((435, 435), (32, 32), (7, 7))
    assert [(node.kind, node.channels, node.parameters) for node in network.flat] == [("Gemm", 1000, 513_000)]


@pytest.mark.parametrize(
    ("name", "size", "line_shaped"),
    [
        ("dynamo_plain", (13, 16), False),
        ("keras_plain", (13, 16), False),
        ("keras_grey", (13, 16), False),
        ("script_dynamic", None, False),
        ("keras_dynamic", None, False),
        ("script_line", (1, 20), True),
        ("keras_line", (1, 20), True),
    ],
)
def test_the_declared_size_is_found_whether_channels_come_first_or_last(name, size, line_shaped):
    model = exported(name)
    assert (model.size, model.line_shaped) == (size, line_shaped)


def test_more_channels_than_columns_are_not_taken_for_columns():
    model = read_model(graph("y = MaxPool<kernel_shape = [2,2]>(x)", "1,64,5,4").SerializeToString())
    assert model.size == (5, 4)


def test_flat_layers_are_a_head_and_not_maps():
    network = understood(exported("keras_classifier"))
    assert (kinds(network), bool(network.flat), network.last_map) == (["Conv", "MaxPool"], True, 2)


@pytest.mark.parametrize("name", ["dynamo_excite", "script_excite_flat", "keras_excite"])
def test_squeeze_excite_pools_then_broadcasts_then_joins(name):
    layers = [node.layer for node in understood(exported(name), (8, 10)).nodes if not node.layer.pointwise]
    assert [type(layer) for layer in layers[1:]] == [AvgPool, Pad]
    assert [layer.axes for layer in layers[1:]] == [(Bins(1), Bins(1)), (Broadcast(4), Broadcast(5))]
    assert isinstance(understood(exported(name), (8, 10)).nodes[-1].layer, Join)


def test_group_norm_written_as_reshapes_is_one_normalisation():
    network = understood(exported("script_group_norm"), (8, 8))
    assert [type(node.layer) for node in network.nodes[2:] if not node.layer.pointwise] == [Normalize]


def test_what_leads_to_no_output_is_not_read():
    assert kinds(read("y = Relu(x) other = Conv(y, w) unknown = custom.Thing(other)")[0]) == ["Relu"]


def with_outputs(body, *names):
    model = graph(body)
    for name in names:
        model.graph.output.add(name=name)
    return network_at(read_model(model.SerializeToString()))


def test_every_output_is_a_head_and_the_first_keeps_its_layers_numbers():
    network, stopped = with_outputs("deep = Conv(x, w) deeper = Conv(deep, w) y = Conv(x, w)", "deeper")
    stages = lay_out(network, (8, 8))
    assert [(name, stages[i].node.name, stages[i].r[0]) for name, i in network.heads] == [
        ("y", "conv_1", 3),
        ("deeper", "conv_3", 5),
    ]
    assert (network.last_map, network.find("deeper"), stopped) == (1, 3, None)


def test_an_output_that_cannot_be_followed_is_reported_beside_the_rest():
    network, stopped = with_outputs("y = Relu(x) a = custom.Thing(y) b = Relu(a) c = Conv(y, w)", "a", "b", "c")
    assert stopped.startswith("custom.Thing: ")
    assert [name for name, _ in network.heads] == ["y", "c"]


def test_heads_that_are_flattened_and_joined_are_each_traced(command):
    path = FOLDER.with_name("cases") / "two-heads.onnx"
    heads = command("field", path, "--json")["heads"]
    assert [(head["output"], head["field_size"]) for head in heads] == [([8, 8], [3, 3]), ([4, 4], [7, 7])]
    assert [len(command("field", path, "--layer", head["name"], "--json")["pixels"]) for head in heads] == [9, 49]


def test_what_follows_joined_heads_is_passed_over_unless_it_makes_a_map():
    joined = "a = Conv(x, w) b = Conv(a, w) c = Flatten(a) d = Flatten(b) e = Concat<axis = 1>(c, d)"
    network, stopped = read(f"{joined} f = Softmax(e) y = custom.Suppress(f)")
    assert (len(network.heads), stopped) == (2, None)
    assert read(f"{joined} y = Mul(b, e)")[1].startswith("Mul: ")


@pytest.mark.parametrize("exporter", ["script", "dynamo"])
def test_layers_answer_to_their_owners_names_and_to_their_numbers(exporter):
    network = understood(read_model((FOLDER.with_name("named") / f"{exporter}_named.onnx").read_bytes()))
    owners = {"stem": "conv_1", "layer2.0.conv1": "conv_2", "layer2.0.downsample.0": "conv_3", "layer2.0.add": "add_1"}
    assert owners.items() <= {node.name: node.alias for node in network.nodes}.items()
    assert all(network.find(name) == network.find(alias) for name, alias in owners.items())
    assert network.find("layer2") == network.find("relu_2")


def test_an_owners_name_never_takes_another_layers_number():
    model = graph("a = Conv(x, w) y = Conv(a, w)")
    model.graph.node[0].name, model.graph.node[1].name = "conv_2", "\x1b[2J"
    network = understood(read_model(model.SerializeToString()))
    assert (network.find("conv_2"), network.nodes[2].name) == (2, "__2J")


@pytest.mark.parametrize("exporter", ["script", "dynamo"])
def test_pixel_unshuffle_is_read_as_exporters_spell_it_out(exporter):
    network = understood(read_model((FOLDER.with_name("named") / f"{exporter}_unshuffle.onnx").read_bytes()))
    assert fields(network, (16, 16))[1, 0].mask().tolist() == np.pad(np.ones((6, 6)), ((2, 8), (0, 10))).tolist()


def test_an_adaptive_pool_is_refused_at_another_size_where_the_graph_shows_one():
    dynamo, script = (
        read_model((FOLDER.with_name("named") / f"{exporter}_named.onnx").read_bytes()).read((24, 24), Budget())
        for exporter in ("dynamo", "script")
    )
    assert "adaptive pool, whose window was fixed" in dynamo.stopped
    assert (script.stopped, "graph as exported" in script.notes[0]) == (None, True)


@pytest.mark.parametrize(
    "body",
    [
        "y = Conv<strides = [2,2], pads = [0,0,1,1]>(x, w)",
        "p = Constant<value_ints = [0,0,0,0,0,0,1,1]>() a = Pad(x, p) y = Conv<strides = [2,2]>(a, w)",
    ],
)
def test_same_padding_that_was_fixed_on_export_is_refused_where_it_would_differ(body):
    assert [read(body, (n, n))[1] is None for n in (8, 12, 13)] == [True, True, False]


def test_space_to_depth_cast_like_and_local_functions():
    scaled = "h = Constant<value_int = 2>() g = CastLike(h, x) a = Mul(x, g)"
    model = graph(f"{scaled} b = custom.Twice(a, w) y = SpaceToDepth<blocksize = 2>(b)")
    header = '<domain: "custom", opset_import: ["": 19]>'
    model.functions.append(parser.parse_function(f"{header} Twice (p, k) => (r) {{ q = Conv(p, k) r = Conv(q, k) }}"))
    stage = lay_out(understood(read_model(model.SerializeToString())), (8, 8))[-1]
    assert (stage.size, stage.r, stage.node.channels) == ((2, 2), (6, 6), 8)


def test_functions_that_multiply_are_refused_before_they_are_written_out():
    model, header = graph("y = custom.F0(x)"), '<domain: "custom", opset_import: ["": 19, "custom": 1]>'
    for i in range(40):
        model.functions.append(
            parser.parse_function(f"{header} F{i} (p) => (r) {{ q = custom.F{i + 1}(p) r = custom.F{i + 1}(q) }}")
        )
    with pytest.raises(InputError, match="limit of 10,000 operators"):
        read_model(model.SerializeToString())


def test_declared_shapes_are_not_trusted():
    model = graph("y = MaxPool<kernel_shape = [1,1], strides = [2,2], ceil_mode = 1>(x)", "1,2,6,7")
    model.graph.output[0].CopyFrom(onnx.helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, [1, 2, 4, 4]))
    assert lay_out(understood(read_model(model.SerializeToString())), (6, 7))[-1].size == (3, 4)


@pytest.mark.parametrize(
    ("operator", "width", "expected"),
    [
        ('Conv<auto_pad = "SAME_UPPER", strides = [2]>(x, k)', 6, [[0, 1, 2], [2, 3, 4], [4, 5]]),
        ('Conv<auto_pad = "SAME_LOWER", strides = [2]>(x, k)', 6, [[0, 1], [1, 2, 3], [3, 4, 5]]),
        ('Conv<auto_pad = "VALID", strides = [2]>(x, k)', 6, [[0, 1, 2], [2, 3, 4]]),
        ('MaxPool<auto_pad = "VALID", ceil_mode = 1, kernel_shape = [3], strides = [2]>(x)', 4, [[0, 1, 2], [2, 3]]),
        ('ConvTranspose<auto_pad = "SAME_UPPER", strides = [2]>(x, k)', 2, [[0], [0], [0, 1], [1]]),
        ('ConvTranspose<auto_pad = "SAME_LOWER", strides = [2]>(x, k)', 2, [[0], [0, 1], [1], [1]]),
        ("ConvTranspose<output_shape = [4], strides = [2]>(x, k)", 2, [[0], [0, 1], [1], [1]]),
        ("Softmax(x)", 2, [[0, 1], [0, 1]]),
        ("Softmax<axis = 1>(x)", 2, [[0], [1]]),
    ],
)
def test_attributes_decide_which_inputs_are_read(operator, width, expected):
    assert columns_read(f"y = {operator}", width) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("y = Softmax<axis = 1>(x)", [[0, 1], [0, 1]]),
        ("y = Pad<pads = [0,0,1,0,0,0]>(x)", [[], [0], [1]]),
        ("y = Slice<starts = [1], ends = [9], axes = [2]>(x)", [[1]]),
        ("y = Upsample<scales = [1.0,1.0,2.0]>(x)", [[0], [0], [1], [1]]),
    ],
)
def test_old_opsets_keep_their_own_meaning(body, expected):
    assert columns_read(body, 2, opset=8) == expected


def ints(**lists):
    return " ".join(f"{name} = Constant<value_ints = {values}>()" for name, values in lists.items())


BRANCHES = "b = Conv<pads = [1,1,1,1]>(a, w) c = Concat<axis = 1>(a, b)"
BODY = "g () => (float[] z) { z = Relu(a) }"


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("y = custom.Relu(a)", "custom.Relu"),
        ("y = Trilu(a)", "Trilu"),
        (f"c = Constant<value = bool {{1}}>() y = If<then_branch = {BODY}, else_branch = {BODY}>(c)", "If"),
        ("y = MatMul(a, a)", "MatMul"),
        ("y = Conv(a, a)", "Conv"),
        ("b = Transpose<perm = [0,1,3,2]>(a) y = Add(a, b)", "Add"),
        ("b = Transpose<perm = [0,2,1,3]>(a) y = MaxPool<kernel_shape = [2,2]>(b)", "MaxPool"),
        ("y = Softmax<axis = 2>(a)", "Softmax"),
        ("b, y = MaxPool<kernel_shape = [2,2]>(a)", "MaxPool"),
        ('s = Constant<value_floats = [1.0,1.0,2.0,2.0]>() y = Resize<mode = "cubic">(a, , s)', "Resize"),
        (f"{ints(s=[-1], e=[-99], axes=[3], step=[-1])} y = Slice(a, s, e, axes, step)", "Slice"),
        (f"{ints(s=[1, 2, 2, 3, 6])} y = Reshape(a, s)", "Reshape"),
        (f"{ints(s=[1, 1, 2, 1])} y = Tile(a, s)", "Tile"),
        (f"{ints(s=[0], e=[2], axes=[2])} b = Slice(a, s, e, axes) y = Concat<axis = 2>(b, a)", "Concat"),
        (f"{BRANCHES} y, z = Split<axis = 1, num_outputs = 2>(c)", "Split"),
        (f"{BRANCHES} {ints(s=[0], e=[2], axes=[1])} y = Slice(c, s, e, axes)", "Slice"),
        (f"{BRANCHES} y = DepthToSpace<blocksize = 2>(c)", "DepthToSpace"),
    ],
)
def test_what_cannot_be_followed_is_refused_by_name_after_the_layers_before_it(body, name):
    network, refusal = read(f"a = Conv(x, w) {body}")
    assert refusal.startswith(f"{name}: ")
    assert kinds(network)[0] == "Conv"


def test_concatenated_channels_may_be_repeated_or_gated():
    gate = "d = GlobalAveragePool(c) e = Mul(c, d)"
    repeat = f"{ints(axes=[3], times=[1, 1, 1, 2, 1], s=[1, 4, 12, 6])} f = Unsqueeze(e, axes) g = Tile(f, times)"
    network, refusal = read(f"a = Conv(x, w) {BRANCHES} {gate} {repeat} y = Reshape(g, s)")
    assert (refusal, lay_out(network, (8, 8))[-1].size) == (None, (12, 6))


@pytest.mark.parametrize(
    ("name", "operator"),
    [
        ("keras_classifier", "Reshape"),
        ("dynamo_corners", "Resize"),
        ("dynamo_unet", "Concat"),
        ("keras_unet", "Reshape"),
    ],
)
def test_shapes_fixed_on_export_are_reported_at_another_size(name, operator):
    model = exported(name)
    network, refusal = network_at(model, (28, 32))
    assert refusal.startswith(operator)
    assert "exported for {}×{}".format(*model.size) in refusal
    assert kinds(network)[0] == "Conv"


def test_a_dense_layer_made_for_another_size_is_reported():
    body = "a = Conv(x, w) b = Flatten(a) c = Flatten(w) y = Gemm<transB = 1>(b, c)"
    assert read(body, shape="1,2,5,5")[1] is None
    network, refusal = read(body, (6, 6), shape="1,2,5,5")
    assert refusal.startswith("Gemm: the shapes [1, 32] and [2, 18] do not fit")
    assert kinds(network) == ["Conv"]


def test_a_model_without_fixed_shapes_runs_at_another_size():
    network = understood(exported("dynamo_resnet18"), (320, 256))
    assert lay_out(network, (320, 256))[network.last_map].size == (10, 8)


def test_a_huge_constant_is_not_built():
    body = f"{ints(s=[2**20, 2**20, 1, 1])} big = ConstantOfShape(s) y = Mul(x, big)"
    network, refusal = read(body, shape="1,1,8,8")
    assert (kinds(network), refusal) == (["Mul"], None)


def test_a_file_that_the_model_names_is_never_opened(tmp_path, monkeypatch):
    model = graph("y = Pad(x, pads)")
    model.graph.initializer.append(numpy_helper.from_array(np.array([0, 0, 1, 1] * 2), "pads"))
    monkeypatch.chdir(tmp_path)
    onnx.save(model, "model.onnx", save_as_external_data=True, location="named.data", size_threshold=0)
    content, opened = Path("model.onnx").read_bytes(), []
    sys.addaudithook(lambda event, args: event == "open" and "named.data" in str(args[0]) and opened.append(args))
    _, refusal = network_at(read_model(content), (8, 8))
    assert refusal.startswith("Pad: the file does not hold its `pads`")
    assert not opened


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(64), "not an ONNX model"),
        (b"PK\x03\x04 a zipped checkpoint", "not an ONNX model"),
        ((FOLDER / "dynamo_resnet18.onnx").read_bytes()[:5000], "cut short"),
        (graph("y = Relu(x)", "1,784").SerializeToString(), "2 axes"),
        (graph("y = Relu(x)", opset=6).SerializeToString(), "opset 6"),
    ],
    ids=["empty", "png", "zip", "truncated", "flat", "old"],
)
def test_a_file_that_cannot_be_read_gets_a_clear_message(content, message):
    with pytest.raises(InputError, match=message):
        read_model(content)


def test_a_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("data.readers.onnx.model.MAX_BYTES", 100)
    with pytest.raises(InputError, match="limit"):
        exported("dynamo_plain")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("y = Relu(missing)", "damaged"),
        ("a = Relu(y) y = Relu(a)", "damaged"),
        ("y = Conv(x)", "damaged"),
        ("y = Conv<strides = [2]>(x, w)", "damaged"),
        ("y = Conv<strides = [0,1]>(x, w)", "stride must be at least 1"),
        ("y = MaxPool<kernel_shape = [9,9]>(x)", "shrinks to nothing"),
        ("y = Relu(w)", "does not depend"),
    ],
)
def test_a_malformed_graph_is_an_input_error(body, message):
    with pytest.raises(InputError, match=message):
        read(body)


@pytest.mark.parametrize("name", ["script_dynamic", "keras_unet", "dynamo_excite_flat"])
def test_corrupted_bytes_raise_nothing_but_input_errors(name):
    original, dice = (FOLDER / f"{name}.onnx").read_bytes(), random.Random(0)
    for _ in range(100):
        content = bytearray(original)
        content[dice.randrange(len(content))] = dice.randrange(256)
        with suppress(InputError):
            lay_out(network_at(read_model(bytes(content)), (14, 16))[0], (14, 16))
