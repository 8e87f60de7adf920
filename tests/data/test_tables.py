import io
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from core.base import InputError
from data.readers.tables import MAX_CHARACTERS, MAX_SIDE, decode, parse_table

pytestmark = pytest.mark.filterwarnings("error")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


@pytest.mark.parametrize(
    "text",
    [
        "1,0,-1\n0.5,0,-2",
        " 1, 0,-1,\n.5, 0,-2,\n",
        "1,\t0,\t-1\n0.5,\t0,\t-2",
        "  1   0  -1\n0.5   0  -2  ",
        "\t1 0 -1\n\t0.5 0 -2",
        "1\t0\t-1\t\n0.5\t0\t-2\t",
        "1\t0\t-1\n0,5\t0\t-2",
        "1;0;-1\n0,5;0;-2;",
        "1; 0; -1\n0.5; 0; -2",
        "1 0 -1\n0,5 0 -2",
        "sep=;\r\n1;0;-1\r\n0,5;0;-2\r\n",
        '"1","0","-1"\n"0,5","0","-2"',
        ",,,\n,1,0,-1\n,,,\n,0.5,0,-2",
        "\ufeff1\xa00\xa0−1\r\n\r\n1/2 0 –2\r\n",
        "+1, 0, -1e0\r1 / 2, 0., -20E-1",
        "# Sobel; [nearly]...\n1 0 -1  # top\n0.5 0 -2",
        "```csv\n1,0,-1\n0.5,0,-2\n```",
        "[[1,0,-1],[0.5,0,-2]]",
        "[\n  [1, 0, -1],  # top\n  [1/2, 0, -2],\n]",
        "[1, 0, -1]\n[0.5, 0, -2]",
        "{{1, 0, -1}, {0.5, 0, -2}}",
        "k = np.array([[1, 0, -1], [0.5, 0, -2]], np.float32)",
        "tensor([[ 1.0000,  0.0000, -1.0000],\n        [ 0.5000,  0.0000, -2.0000]], device='cuda:0',\n"
        "       dtype=torch.float64, grad_fn=<MulBackward0>)",
        "Parameter containing:\ntensor([[[[1., 0., -1.],\n [0.5, 0., -2.]]]], requires_grad=True)",
        "K = [1 0 -1; 0.5 0 -2];",
        "[1, 0, -1;\n 0.5, 0, -2]",
        "[1 0 -1\n 0.5 0 -2]",
        "1 0 -1; 0.5 0 -2",
        "1,0,-1;0.5,0,-2",
        "1 0 -1;\n0.5 0 -2;",
        "np.array([[2, 0, -2], [1, 0, -4]]) / 2",
        "import numpy as np\nkernel = 1/2 * np.array([[2, 0, -2], [1, 0, -4]], dtype=np.float32)",
        "(1 / 2**2) * torch.tensor([[4., 0., -4.], [2., 0., -8.]]).float().view(1, 1, 2, 3)",
        "torch.FloatTensor([1, 0, -1, 0.5, 0, -2]).reshape((2, 3))",
        "-[-1 0 1; -0.5 0 2]",
        "1/2 [2 0 -2; 1 0 -4]",
        "0.5 .* [2 0 -2; 1 0 -4];",
        r"\begin{bmatrix} 1 & 0 & -1 \\ \frac{1}{2} & 0 & -2 \end{bmatrix}",
        "$$K = \\frac{1}{2} \\begin{pmatrix}\r\n2 & 0 & -2 \\\\\r\n1 & 0 & -4 \\\\\r\n\\end{pmatrix}$$",
        r"\[ \dfrac{1}{4} \cdot \left[\begin{array}{rrr} 4 & 0 & -4 \\ 2 & 0 & -8 \end{array}\right] \]",
    ],
)
def test_every_way_to_write_a_table_gives_the_same_numbers(text):
    table = parse_table(text)
    assert table.dtype == np.float64
    assert table.tolist() == [[1, 0, -1], [0.5, 0, -2]]


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("7", [[7]]),
        ("1;2;3", [[1, 2, 3]]),
        ("[1;2;3]", [[1], [2], [3]]),
        ("1,2\n3,4", [[1, 2], [3, 4]]),
        ("[1,2;3,4]", [[1, 2], [3, 4]]),
        ("1, 2; 3, 4", [[1, 2], [3, 4]]),
        ("0,5;1;0,5", [[0.5, 1, 0.5]]),
        ("sep=;\n1,2;3,4", [[1.2, 3.4]]),
        ("1,250;2\n3;4", [[1.25, 2], [3, 4]]),
        ("1,250\t0,125\n3\t4", [[1.25, 0.125], [3, 4]]),
        ("1/9 -1e12", [[1 / 9, -1e12]]),
    ],
)
def test_context_settles_what_commas_and_semicolons_mean(text, table):
    assert parse_table(text).tolist() == table


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no numbers"),
        ("[[]]", "no numbers"),
        ("1 2 3\n4 5", "ragged: row 1 .* length 2, but row 0 has length 3"),
        ("[[1, 2], []]", "row 1 .* length 0"),
        ("1,,3\n4,5,6", "Row 0, column 1 .* empty"),
        ("\t1\t2\n3\t4\t", "Row 0, column 0 .* empty"),
        ("1 2\n3 nan", "Row 1, column 1 .*'nan' is not a number"),
        ("1 -inf", "column 1 .*'-inf'"),
        ("1 2e12", "column 1 .* too large"),
        ("1e999/1e999", "too large"),
        ("1/0", "divides by zero"),
        ("a,b\n1,2", "Row 0, column 0 .*'a'"),
        ("1,#DIV/0!\n2,#N/A", "Row 0, column 1 .*#DIV/0!"),
        ("1_000 2", "'1_000'"),
        ("1 234;5\n6;7", "'1 234'"),
        ('"1,2\n3,4', "quotation mark"),
        ("1,2;3,4", "ambiguous"),
        ("0,5, 1,5\n2,5, 3,5", "ambiguous"),
        ("0,05\n0,95", "ambiguous"),
        ("1,234\t5\n6\t7", "Write 1234 for thousands, else 1,2340"),
        ("1.200\t3\n40\t65.535", "'1.200' is ambiguous"),
        ("1.234;5\n6;7", "'1.234' is ambiguous"),
        ("1.234;0,5\n6;7", "one decimal mark"),
        ("[[1, 2], [3, 4]", "brackets do not match"),
        ("[[1, 2], 5, [3, 4]]", "one list of rows"),
        ("np.array([[1, 2], [3, 4]]).T", "Cannot work out"),
        ("np.array([[1, 2], [3, 4]]) / total", "Cannot work out"),
        ("np.array([[1, 2], [3, 4]]) / 0", "division by zero"),
        ("np.array([[1, 2], [3, 4]]) * 1e12", "too large"),
        ("np.array([[1, 2], [3, 4]]) / 9**9**9", "too large"),
        ("np.array([[1, 1, 1]] * 3)", "Python repeats a list"),
        ("np.ones((3, 3, 3))", "Cannot work out"),
        ("[" + " ".join(map(str, range(1, 24))) + "\n 1 2 3]", "ragged"),
        ("[0.111111 0.111111 0.111111 0.111111 0.111111 0.111111\n 0.111111 0.111111]", "ragged"),
        (r"\begin{bmatrix} 1 & 2 \\ 3 \end{bmatrix}", "ragged"),
        (str(np.zeros((2, 2, 2))), "one channel"),
        (str(np.zeros((40, 40))), "left out"),
        (str(np.arange(100, 136)), "one long row, or several"),
        ("1 2".encode("utf-16-le").decode(), "UTF-8"),
    ],
)
def test_a_refusal_names_the_cell_or_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_table(text)


@seeded
@given(arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=30), elements=st.integers(-9999, 9999)))
def test_what_numpy_prints_reads_back(table):
    table = table / 16
    for text in (str(table), repr(table), repr(table.astype(np.float32)), str(table.tolist())):
        assert np.array_equal(parse_table(text), table)


@pytest.mark.parametrize("show", [str, repr])
def test_a_wrapped_vector_is_one_row(show):
    assert parse_table(show(np.arange(60))).tolist() == [list(range(60))]


PIECES = [*"0123456789.,;-+e/[]()\"' \t\n\r#=|−\xa0\x0c", "array(", "sep=", "dtype=", "1e308", "nan", "[[", "]]"]


@settings(seeded, max_examples=2000)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_gives_a_table_or_our_own_error(text):
    try:
        table = parse_table(text)
    except InputError as error:
        assert len(str(error)) < 400
    else:
        assert table.ndim == 2 and table.size and np.abs(table).max() <= 1e12


@pytest.mark.parametrize(
    "piece", [" ", "\n", "1", "1 ", "1,", "1\n", ",", "[", "[]", '"', "a.", "1,1;", ", a", "\\begin{", "ones("]
)
@pytest.mark.parametrize("frame", ["{}x", "[{}x]", "[1]{}!", "!{}[1]"])
def test_long_runs_are_refused_quickly(piece, frame):
    start = time.process_time()
    with pytest.raises(InputError):
        parse_table(frame.format(piece * 200_000))
    assert time.process_time() - start < 1


@pytest.mark.parametrize(
    "text", ["np.ones((2, 3)) / 6", "torch.ones(1, 1, 2, 3) * (1/6)", "k = np.ones([2, 3], np.float32)/6"]
)
def test_a_box_blur_may_be_written_with_ones(text):
    assert parse_table(text).tolist() == [[1 / 6] * 3] * 2


def test_a_saved_megapixel_table_is_within_the_limits():
    row = np.random.default_rng(0).normal(size=(1, 1024))
    np.savetxt(file := io.StringIO(), row)
    assert np.array_equal(parse_table(file.getvalue() * 1024), row.repeat(1024, axis=0))


@pytest.mark.parametrize(
    ("piece", "count"),
    [("1\n", MAX_SIDE + 1), ("1 ", MAX_SIDE + 1), ("1 " * 2000 + "\n", 2000), (" ", MAX_CHARACTERS + 1)],
    ids=["rows", "columns", "cells", "characters"],
)
def test_a_table_past_a_limit_is_told_the_limit(piece, count):
    with pytest.raises(InputError, match="limit"):
        parse_table(piece * count)


def test_files_are_utf8_with_or_without_a_byte_order_mark():
    assert decode("−1".encode()) == decode("−1".encode("utf-8-sig")) == "−1"
    with pytest.raises(InputError, match="Save it as UTF-8"):
        decode("−1".encode("utf-16"))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_row_that_numpy_wrapped_is_one_row_with_either_line_ending(ending):
    row = np.arange(31)
    assert parse_table(str(row).replace("\n", ending)).tolist() == [row.tolist()]
