import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.base import InputError
from core.field import Unit, trace
from core.geometry import lay_out
from data.readers.listing.pytorch.library import CLASSES
from tests.networks import listed

CLEAN = "Conv2d(3, 8, 3, stride=2, padding=1)\nReLU()\nMaxPool2d(2)"
PRINTED = """Sequential(
  (0): Conv2d(3, 8, kernel_size=(3, 3), stride=(2, 2), padding=(1, 1), bias=False)
  (1): Sequential(
    (0): ReLU(inplace=True)
  )
  (2): MaxPool2d(kernel_size=2, stride=2, padding=0, dilation=1, ceil_mode=False)
)"""


def shape(text):
    return [(node.kind, node.layer.axes, node.inputs) for node in listed(text).nodes]


@pytest.mark.parametrize(
    "text",
    [
        PRINTED,
        CLEAN.replace("\n", "; ") + ";",
        CLEAN.replace("\n", ",\r\n") + ",\r\n\r\n",
        "\ufeff" + CLEAN.replace(" ", "\u00a0"),
        f"```python\n{CLEAN}\n```",
        "    " + CLEAN.replace("\n", "  # it's (a) comment\n\t"),
        "import torch.nn as nn\n\nself.features = nn.Sequential(\n nn.Conv2d(3, 8, 3, 2, 3 // 2),\n torch.nn.ReLU(),\n"
        " nn.MaxPool2d([2, 2]),\n)\nprint(model)",
        "layers = [Conv2d(in_channels=3, out_channels=8, kernel_size=3, stride=2, padding=1,\n"
        " padding_mode=“zeros”), ReLU(), MaxPool2d(2)]",
        "Sequential(OrderedDict([('a', Conv2d(3, 8, 3, 2, 1)), ('b', ReLU()), ('c', MaxPool2d(2))]))",
        CLEAN + "\nFlatten()\nDropout(0.1)\nLinear(8, 2)\nSoftmax(dim=1)",
    ],
)
def test_what_people_paste_reads_like_the_clean_listing(text):
    assert shape(text) == shape(CLEAN)


def test_printed_names_and_unquoted_words_are_understood():
    network = listed("Sequential(\n  (stem): Conv2d(1, 1, kernel_size=(3, 3), padding=same, padding_mode=circular)\n)")
    assert (network.nodes[1].name, network.nodes[1].layer.cols.border) == ("stem", "circular")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ReLU()\nCnov2d(1, 1, 3)", "Line 2, Cnov2d: unknown layer. Did you mean Conv2d?"),
        ("Conv2d(1, 1, 3, strides=2)", "Line 1, Conv2d: unknown argument 'strides'"),
        ("ReLU(slope=2)", "unknown argument 'slope'"),
        ("Conv2d(1, 1)", "kernel_size"),
        ("Conv2d(1, 1, 2.5)", "kernel_size must be a whole number"),
        ("ReLU()\n\nConv2d(1, 1, 3\nReLU()", "Line [34]"),
        ("ReLU()\nConv2d(1, 1, 3", "Line 2: '\\(' was never closed"),
        ("Conv2d(1, 1, k)", "cannot read `k`"),
        ("MaxPool2d(2, padding=2)", "at most half"),
        ("MaxPool2d(4)\nMaxPool2d(4)\nMaxPool2d(4)", "Line 3, MaxPool2d: its 2×2 input .* shrinks to nothing"),
        ("Residual(Conv2d(1, 1, 3))", "different sizes, 32×32 and 30×30"),
        ("Flatten()\nConv2d(1, 1, 3)", "Line 2, Conv2d: .* ended the spatial part"),
        ("Conv1d(1, 1, 3)\nConv2d(1, 1, 3)", "cannot be mixed"),
        (
            "BasicBlock(\n  (conv1): Conv2d(1, 1, 3)\n  (relu): ReLU()\n)",
            "printed module.*hides its skip connections.*source.*ONNX",
        ),
        ("Sequential(\n (0): Block(\n (a): Conv2d(1, 1, 3)\n )\n)", "Line 2, Block: .* skip connections"),
        ("# nothing", "no spatial layers"),
        ("ReLU()\n" * 2001, "limit of 2000 layers"),
        (" " * 200_001, "limit is 200,000"),
        ("Upsample(scale_factor=4096);" * 2, "limit is 16,777,216 a side"),
        ("Conv2d(1, 1, 3, 2, 1)\n" * 60, "too wide to follow"),
        ("Conv2d(1, 1, 9**9**9)", "cannot read"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        lay_out(listed(text), (32, 32))


def test_nothing_is_evaluated(tmp_path):
    with pytest.raises(InputError):
        listed(f"Conv2d(1, 1, open({str(tmp_path / 'made')!r}, 'w'))")
    assert not list(tmp_path.iterdir())


def test_five_hundred_layers_at_the_largest_size(command):
    result = command("field", "Conv2d(1, 1, 3, padding=1);" * 500, "--size", 4096, "--json")
    assert (result["field_size"], len(result["pixels"])) == ([1001, 1001], 1001**2)


values = st.sampled_from(
    [
        "0",
        "1",
        "1",
        "2",
        "2",
        "3",
        "-1",
        "2.5",
        "1e999",
        "99999999",
        "None",
        "True",
        "'same'",
        "'x'",
        "(1,2)",
        "()",
        "(None,3)",
        "ReLU()",
        "[2]",
    ]
)
keywords = st.sampled_from(["", "", "", "stride=", "padding=", "dilation=", "scale_factor=", "mode=", "eps=", "dims="])
names = st.sampled_from(list(CLASSES))
calls = st.recursive(
    values,
    lambda inner: st.builds(
        "{}({})".format, names, st.lists(st.builds("{}{}".format, keywords, inner), max_size=5).map(", ".join)
    ),
    max_leaves=12,
)
fragments = st.lists(st.sampled_from([*"()[],;=#'\"\n\\.:*-", "Conv2d", "(0):", "1", " ", "nn.", "\0"])).map("".join)


@settings(max_examples=3000)
@given(st.text() | fragments | st.lists(calls, max_size=3).map("\n".join))
def test_any_text_gives_a_network_or_our_own_error(text):
    try:
        network = listed(text, (12, 12))
        stages = lay_out(network, (12, 12))
    except InputError as error:
        assert str(error)
    else:
        assert len(trace(stages, [Unit(i, stage.centre) for i, stage in enumerate(stages)])) == len(stages)


@pytest.mark.parametrize("function", ["std", "var"])
def test_a_deviation_takes_unbiased_before_keepdim(function):
    text = f"""
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(1, 1, 3)

    def forward(self, x):
        return self.conv(x.{function}(ARGUMENTS))
"""
    assert shape(text.replace("ARGUMENTS", "1, False, True")) == shape(text.replace("ARGUMENTS", "1, keepdim=True"))
