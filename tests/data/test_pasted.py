"""Whole files, as people paste them. The measurements are PyTorch's."""

import gzip
import json
import re
from pathlib import Path
from textwrap import indent

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.base import InputError
from core.budget import Budget
from core.field import Unit, trace
from core.geometry import lay_out
from data.readers.listing import Listing
from data.readers.networks import from_text
from tests.networks import fields, listed

FIXTURES = Path(__file__).parents[1] / "fixtures"
MEASURED = json.loads(gzip.decompress((FIXTURES / "pasted.json.gz").read_bytes()))
SOURCES = {name: (FIXTURES / "pasted" / f"{name}.txt").read_text("utf-8") for name in MEASURED}
LEADS_NOWHERE = {"wavenet": "blocks.5.res"}
"""It runs, but nothing uses its result."""


def module(forward, init="pass", name="Net", arguments=""):
    """A class with a padded 3×3 convolution `self.c`."""
    return (
        f"class {name}(nn.Module):\n    def __init__(self{arguments}):\n        super().__init__()\n"
        f"        self.c = nn.Conv2d(1, 1, 3, padding=1)\n{indent(init, ' ' * 8)}\n"
        f"    def forward(self, x):\n{indent(forward, ' ' * 8)}\n"
    )


def r_of(text, size=(32, 32)):
    network = listed(text, size)
    return lay_out(network, size)[network.last_map].r[1]


SIZED = module("return self.k(x)", "self.k = nn.Conv2d(1, 1, k)", arguments=", k=3")
STACK = "model = nn.Sequential(nn.Conv2d(1, 1, 3), nn.MaxPool2d(2))\n"


@pytest.mark.parametrize("name", MEASURED)
def test_sizes_channels_parameters_and_fields_are_pytorchs(name):
    case, size = MEASURED[name], tuple(MEASURED[name]["size"])
    reading = Listing(SOURCES[name]).read(size)
    network, stages, total = reading.network, lay_out(reading.network, size), case["parameters"]
    assert (reading.problems, reading.notes) == ((), ())
    for layer in case["layers"]:
        if layer["name"] == LEADS_NOWHERE.get(name):
            total -= layer["parameters"]
            continue
        index = network.find(layer["name"])
        node = network.nodes[index]
        found = {"name": node.name, "channels": node.channels, "output": list(stages[index].size)}
        cells = [Unit(index, tuple(map(int, cell.split(",")))) for cell in layer["fields"]]
        masks = (np.packbits(field.mask()).tobytes().hex() for field in trace(stages, cells))
        assert (
            found | {"parameters": node.parameters, "fields": dict(zip(layer["fields"], masks, strict=True))} == layer
        )
    assert sum(node.parameters for node in (*network.nodes, *network.flat)) == total


@pytest.mark.parametrize("name", MEASURED)
def test_the_smallest_input_is_pytorchs(name):
    smallest = from_text(SOURCES[name], Budget()).smallest(tuple(MEASURED[name]["size"]), Budget())
    assert list(smallest) == MEASURED[name]["smallest"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: f"```python\n{indent(text, '    ')}\n```",
        lambda text: text.replace("    ", "\t"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: "\n".join(f">>> {line}" if line[:1].strip() else f"... {line}" for line in text.split("\n")),
    ],
    ids=["Windows", "Markdown", "tabs", "web page", "console"],
)
def test_copying_changes_nothing(saved):
    assert r_of(saved(SOURCES["resnet_basic"])) == r_of(SOURCES["resnet_basic"])


@pytest.mark.parametrize(
    ("text", "r"),
    [
        (SIZED, 3),
        (SIZED + "Net(5).to(device)", 5),
        (SIZED + "model = Net(k=5)\nmodel.eval()\nmodel.to('cuda')\nprint(model)", 5),
        (SIZED + "a = Net(5)\nb = Net(7)\na", 5),
        (SIZED + "def big():\n    return Net(7)\n", 7),
        (SIZED + "def main():\n    model = Net(5)\n    for x in loader:\n        model(x)\nmain()", 5),
        (SIZED + "model = Net(5)\nif torch.cuda.device_count() > 1:\n    model = nn.DataParallel(model)", 5),
        (SIZED + "model = Net(5)\nfor step in range(10**9):\n    loss = step + 1", 5),
        (SIZED + "if args.big:\n    model = Net(7)\nNet(5)", 5),
        (
            SIZED
            + "class Dice(nn.Module):\n    def forward(self, a, b):\n        return a * b\nm = Net(5)\nloss = Dice()",
            5,
        ),
        (SIZED + "model = Net(5)\nmodel.k.dilation = (2, 2)", 9),
        (SIZED + "model = Net(5)\nmodel.k = nn.Conv2d(1, 1, 7)", 7),
        (SIZED + "Net(3), nn.MaxPool2d(2), Net(5)", 12),
        ("a = nn.Conv2d(1, 1, 3)\nb = nn.Conv2d(1, 1, 5)\nmodel = nn.Sequential(b, a, a)", 9),
        ("layers = []\nfor d in (1, 2):\n    layers.append(nn.Conv2d(1, 1, 3, dilation=d))\n", 7),
        ("model = nn.Sequential(nn.Conv2d(1, 1, 3))\nloss = nn.MSELoss()\ntrain(model, loss)", 3),
        ("torch.manual_seed(0)\nConv2d(1, 1, 3)", 3),
        (STACK + "model = model[:-1]", 3),
        (STACK + "model = nn.Sequential(*list(model.children())[:-1])", 3),
        (STACK + "model.pop(1)", 3),
        (STACK + "model[1] = nn.AvgPool2d(3)", 5),
        (STACK + "model += nn.Sequential(nn.Conv2d(1, 1, 2))", 6),
        (STACK + "model = nn.Sequential(nn.Conv2d(1, 1, 7))", 7),
        (STACK + "twice = nn.Sequential(*[copy.deepcopy(model) for _ in range(2)])", 10),
        (STACK + "first = model[0]", 4),
        (STACK + "model[1].kernel_size = 3\nmodel.append(nn.Conv2d(1, 1, 2))", 7),
        (STACK + "model[0].kernel_size = (7, 7)", 4),
        (STACK + "model[0].weight = nn.Parameter(torch.ones(1, 1, 5, 5))", 6),
        (STACK + "model[0].weight.data = torch.ones(1, 1, 5, 5)", 6),
        (STACK + "model[0].register_forward_hook(lambda m, i, out: F.avg_pool2d(out, 2))", 6),
        (STACK + "def show(m, i, out):\n    plt.imshow(out)\nmodel[0].register_forward_hook(show)", 4),
        (STACK + "def widen(m, d):\n    m.dilation = (d, d)\nmodel[0].apply(partial(widen, d=2))", 6),
        (STACK + "def test():\n    for x in loader:\n        p = nn.Softmax(1)(model(x))\ntest()", 4),
        (SIZED + "model = Net(5)\nfor x in loader:\n    p = nn.Sigmoid()(model(x))", 5),
        (SIZED + "p = ArgumentParser()\np.add_argument('--k')\np.set_defaults(k=5)\nNet(p.parse_args().k)", 5),
        (module("return F.max_pool2d(x, self.hparams.k)", "self.save_hyperparameters()", arguments=", k=6"), 6),
        ("k = 5\nfor _ in range(2):\n    Conv2d(1, 1, k)", 9),
    ],
)
def test_the_model_is_the_one_that_the_text_makes(text, r):
    assert r_of(text) == r


def test_a_choice_among_models_is_stated():
    (note,) = Listing(SIZED + module("return self.c(x)", name="Other")).read((8, 8)).notes
    assert note.startswith("This is Other. The text also has Net")


@pytest.mark.parametrize(
    ("forward", "r"),
    [
        ("y = [x]\ny.extend(self.c(y[-1]) for _ in range(3))\nreturn torch.cat(y, 1)", 7),
        ("y = x\ny += self.c(x)\nreturn self.c(x)", 5),
        ("y = x.clone()\ny += self.c(x)\nreturn self.c(x)", 3),
        ("x.add_(self.c(x))\nreturn self.c(x)", 5),
        ("if self.training:\n    x = self.c(x)\nreturn self.c(x)", 3),
        ("while x.size(3) > 8:\n    x = F.max_pool2d(x, 2)\nreturn x", 4),
        ("self.c(self.c(x))\nreturn self.c(x)", 3),
        ("return self.c(x[:, :, ::2, ::2])", 5),
        ("a, b = torch.stack([x, self.c(x)]).sum(0), None\nreturn a", 3),
        ("match 'two':\n    case 'one':\n        return x\n    case _:\n        return self.c(self.c(x))", 5),
    ],
)
def test_python_keeps_its_meaning(forward, r):
    assert r_of(module(forward)) == r


def test_tied_weights_count_once_and_copies_count_again():
    start = "self.d = nn.Conv2d(1, 1, 3)\nself.d.weight = self.c.weight\nself.e = copy.deepcopy(self.c)"
    network = listed(module("return self.e(self.d(self.c(x)))", start))
    assert [node.parameters for node in network.nodes[1:]] == [10, 1, 10]


def test_layers_that_are_left_out_of_the_count_are_named():
    assert (listed(SIZED).unused, listed(SOURCES["resnet_basic"]).unused) == (("c",), ())


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (SIZED.replace("super().__init__()", "pass"), "must call super().__init__()"),
        ("Sequential([Conv2d(1, 1, 3)])", "not a list of them"),
        (STACK + "model[0].in_channels = 3\nmodel(torch.randn(1, 3, 8, 8))", "expects 1 channel and gets 3"),
    ],
)
def test_a_beginners_slip_is_a_problem(text, problem):
    assert [problem in each for each in Listing(text).read((8, 8)).problems] == [True]


def test_a_forward_that_keeps_state_starts_afresh_at_each_size():
    listing = Listing(module("self.seen.append(1)\nfor _ in self.seen:\n    x = self.c(x)\nreturn x", "self.seen = []"))
    assert [len(listing.read((n, n)).network.nodes) for n in (8, 9, 8)] == [2, 2, 2]


def test_arithmetic_gives_its_true_values_or_none():
    x = np.random.default_rng(0).random((1, 4, 4))
    network = listed(module("return (1 - x) * torch.relu(x - 0.5) / 2 + x**2"), (4, 4))
    np.testing.assert_allclose(network(x), (1 - x) * np.maximum(x - 0.5, 0) / 2 + x**2)
    assert network.runs
    assert not listed(module("return x * self.g", "self.g = nn.Parameter(torch.ones(1))")).runs
    assert not listed(module("return F.conv2d(x, torch.tensor([[[[1., -1.]]]]))")).runs


def test_every_returned_map_is_a_head():
    network = listed(module("return {'fine': self.c(x), 'coarse': F.avg_pool2d(x, 2)}"))
    assert [(name, network.nodes[i].name) for name, i in network.heads] == [("fine", "c"), ("coarse", "avg_pool")]
    joined = listed(module("return torch.cat([self.c(x).flatten(1), F.avg_pool2d(x, 2).flatten(1)], 1)"))
    assert [name for name, _ in joined.heads] == ["c", "avg_pool"]


@pytest.mark.parametrize(
    ("text", "size"),
    [
        (SIZED + "Net()(torch.randn(8, 1, 20, 24))", (20, 24)),
        (module("return self.c(x.view(-1, 1, 28, 28))"), (28, 28)),
        (module("return self.c(x.permute(0, 3, 1, 2))") + "Net()(torch.randn(8, 20, 24, 1))", (20, 24)),
        (SIZED, None),
    ],
)
def test_the_input_size_comes_from_the_text_where_it_shows_one(text, size):
    assert Listing(text).size == size


def test_a_side_of_length_one_stays_a_side_through_a_reshape():
    network = listed(module("return F.pad(x[:, :, 0].unsqueeze(2), (0, 0, 2, 0))"), (4, 5))
    assert lay_out(network, (4, 5))[network.last_map].size == (3, 5)


@pytest.mark.parametrize(("dim", "pixels"), [(1, 1), (2, 4), (-1, 5)])
def test_softmax_reads_along_its_axis(dim, pixels):
    assert fields(listed(f"Softmax(dim={dim})", (4, 5)), (4, 5))[1, 1].count() == pixels


def test_pixel_unshuffle_reads_its_block():
    seen = fields(listed("PixelUnshuffle(2)", (4, 4)), (4, 4))
    assert np.argwhere(seen[1, 0].mask()).tolist() == [[2, 0], [2, 1], [3, 0], [3, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (module("return torch.fft.fft2(x)"), r"Line 7: cannot follow `torch.fft.fft2`.*torch.onnx.export\("),
        (module("return x + identty"), "Line 7: cannot read `identty`"),
        (module("if x.mean() > 0:\n    x = self.c(x)\nreturn x"), "Line 7: cannot follow a comparison of tensors"),
        (module("x[:, :, 0] = 0\nreturn self.c(x)"), "Line 7: cannot follow a change to part of a tensor"),
        (module("x.masked_fill_(mask, 0)\nreturn self.c(x)"), "Line 7: .*masked_fill"),
        (module("return self.rnn(x)", "self.rnn = nn.LSTM(4, 4)"), "Line 5, LSTM: .*cannot be followed"),
        (module("return self.d(x)"), "Line 7: cannot read `d`, which Net does not define"),
        (module("self.c(x)"), "returns no tensor"),
        (module("return self.c(x), mystery"), "cannot read `mystery`"),
        (module("return torch.cat([x, self.c(x)])"), "Line 7, cat: .*along the batch"),
        (module("return torch.cat([x, self.c(x)], 1).chunk(2, 1)[0]"), "separates concatenated channels"),
        (module("self.c.weight.data *= self.m\nreturn self.c(x)", "self.m = torch.ones(3, 3)"), "weights are masked"),
        (module("return nn.ReLU(x)"), r"write ReLU\(...\)\(x\)"),
        (module("return self.p(x)", "self.p = nn.ReLU(),"), "stray comma"),
        (STACK + "del model[1]", "Line 2: cannot follow `del`"),
        (module("return self(x)"), "calls itself without end"),
        (module("while True:\n    pass"), "too many steps"),
        (SIZED.replace("k=3", "k"), "nothing gives `k` a value. End the text with a line that makes the model"),
        (SIZED + "model = Net(cfg.kernel)", "cannot follow `cfg.kernel`"),
        (SIZED + "model = Net(size=5)", "Line 8, Net: unknown argument 'size'"),
        (SIZED + "model = Net(3)\nif flag:\n    model = Net(5)", "Line 9: cannot read `flag`"),
        (SIZED + "k = 3\nif flag:\n    k = 5\nmodel = Net(k)", "Line 9: .*cannot read `flag`"),
        (SIZED + "ks = [3]\nfor k in more:\n    ks.insert(0, k)\nmodel = Net(ks[0])", "Line 9: .*`more`"),
        (SIZED + "model = Net()\nif flag:\n    model.k.stride = (2, 2)", "Line 9: .*`flag`"),
        ("model = models.resnet18()", "cannot follow `models.resnet18`.*ONNX"),
        ("model = models.resnet18()\nmodel.conv1 = nn.Conv2d(1, 64, 7)", "cannot follow `models.resnet18`"),
        ("self.a = nn.Conv2d(1, 1, 3)\nself.b = nn.ReLU()", "without `forward` their order is unknown"),
        ("features = Sequential(Conv2d(1, 1, 3))\nmore = Sequential(MaxPool2d(2))", "order is unknown"),
        ("self.body = Sequential(Conv2d(1, 1, 3))\nself.norm = InstanceNorm2d(1)", "order is unknown"),
        (SIZED.partition("\n")[2], "`forward` stands outside any class"),
        ("stem = Conv2d(1, 1, 3)\nReLU()", "order is unknown"),
        ("self.a = Odd(3)\nself.b = nn.ReLU()", "Line 1, Odd: unknown layer"),
        ("nn.ModuleList([nn.Conv2d(1, 1, 3), nn.ReLU()])", "no `forward`"),
        ("Conv2d(1, 1, 3)\nblock(8)\nReLU()", "Line 2: cannot read `block`"),
        ("Conv2d(1, 1, 3)\nmy.layers.block(8)\nReLU()", "Line 2: cannot follow `my.layers.block`"),
        ("Conv2d(1, 1, 3)\nF.max_pool2d(x, 2)\nReLU()", "Line 2: cannot read `x`"),
        ("Conv2d(1, 1, 3)\nReLU\nMaxPool2d(2)", "Line 2: .*`ReLU` without its brackets"),
        ("Conv2d(1, 1, 3)\npool: MaxPool2d(2)", "Line 2: "),
        ("Conv2d(1, 1, 3)\nif deep:\n    Conv2d(1, 1, 3)", "Line 2: cannot read `deep`"),
        ("Conv3d(1, 1, 3)", "Line 1, Conv3d: this is a 3-D layer"),
        ("ReLU(); Conv2D(32, 3)", "how Keras spells a layer"),
        ("model.add(Conv2D(32, (3, 3), activation='relu'))", "This is Keras code"),
        ("Layer (type:depth-idx)   Output Shape\n├─Conv2d: 1-1   [1, 8, 26, 26]", "summary table, as torchinfo"),
    ],
)
def test_what_cannot_be_followed_is_refused_by_line(text, message):
    with pytest.raises(InputError, match=message):
        listed(text)


@pytest.mark.parametrize(
    "name", ["Conv3d", "Conv2D", "MaxUnpool2d", "LPPool2d", "BlurPool2D", "Dense", "Bilinear", "RReLU"]
)
def test_no_layer_with_other_arguments_is_suggested(name):
    with pytest.raises(InputError, match=f"Line 1, {name}: ") as caught:
        listed(f"{name}(2, 3)")
    assert "Did you mean" not in str(caught.value)


@pytest.mark.parametrize(
    "statement",
    [
        "open({path!r}, 'w').write('x')",
        "import os; os.mkdir({path!r})",
        "__import__('os').mkdir({path!r})",
        "exec('open(%r, \"w\")' % {path!r})",
        "getattr(().__class__, '__base__').__subclasses__()",
        "'{{0.__class__}}'.format(1)",
    ],
)
def test_nothing_is_run(tmp_path, statement):
    assert r_of(statement.format(path=str(tmp_path / "made")) + "\n" + SIZED) == 3
    assert not list(tmp_path.iterdir())


WORDS = [
    "None",
    "0",
    "-1",
    "2.5",
    "x",
    "self",
    "[]",
    "()",
    "{}",
    "'a'",
    "nn.ReLU",
    "nn.ReLU()",
    "mystery",
    "10**9",
    "True",
]


@settings(max_examples=600)
@given(st.sampled_from(sorted(SOURCES)), st.data())
def test_any_slip_in_a_file_gives_a_network_or_our_own_error(name, data):
    pieces = re.split(r"(\w+)", SOURCES[name])
    for _ in range(data.draw(st.integers(1, 2))):
        at = 2 * data.draw(st.integers(0, len(pieces) // 2 - 1)) + 1
        pieces[at] = data.draw(st.sampled_from(WORDS) | st.sampled_from(pieces[1::2]))
    try:
        network = listed("".join(pieces), tuple(MEASURED[name]["size"]))
    except InputError as error:
        assert 0 < len(str(error)) < 600
    else:
        assert len({node.name for node in network.nodes}) == len(network.nodes)


def test_copies_of_a_single_row_stay_rows_through_a_reshape():
    source = """
class Net(nn.Module):
    def forward(self, x):
        x = F.adaptive_avg_pool2d(x, (1, None)).repeat(1, 1, 2, 1)
        return F.relu(x.flatten(2).unflatten(2, (2, 7)))
"""
    assert lay_out(listed(source, (7, 7)), (7, 7))[-1].size == (2, 7)
