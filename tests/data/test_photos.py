import struct
import subprocess
import sys
import warnings
import zlib
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

from core.base import InputError
from data.readers.limits import MAX_PICTURE_BYTES
from data.readers.photos import NotAPicture, read_colour, read_grey
from data.readers.resizing import resize_grey

pytestmark = pytest.mark.filterwarnings("error")
FORMATS = ["PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "HEIF", "AVIF", "PPM"]
HEIC = Path(__file__).parents[1] / "fixtures" / "heic"
BLOCKS = np.array([[0, 50, 100], [150, 200, 250]], np.uint8).repeat(32, axis=0).repeat(32, axis=1)


def saved(picture, kind="PNG", **options):
    image = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
    image.save(file := BytesIO(), kind, **options)
    return file.getvalue()


def png(width, height, depth, colour, row=b"", transparent=b""):
    """A PNG of a kind that Pillow does not write."""
    chunks = [b"IHDR" + struct.pack(">IIBB3x", width, height, depth, colour)]
    chunks += [b"tRNS" + transparent] if transparent else []
    chunks += [b"IDAT" + zlib.compress(b"\0" + row), b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_same_picture(kind):
    options = {} if kind == "TIFF" else {"quality": 95}
    content = (HEIC / "blocks-1.heic").read_bytes() if kind == "HEIF" else saved(BLOCKS, kind, **options)
    assert read_grey(content, 3) == pytest.approx(BLOCKS[::32, ::32] / 255, abs=0.01)
    assert np.abs(read_colour(content, 64, 64) - BLOCKS[:, 16:80, None].astype(int)).mean() < 2


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "TIFF", "HEIF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_once(kind, orientation):
    image = Image.fromarray(BLOCKS)
    image.getexif()[0x0112] = orientation
    if kind == "HEIF":
        content = (HEIC / f"blocks-{orientation}.heic").read_bytes()
    else:
        content = saved(BLOCKS, kind, exif=image.getexif().tobytes())
    upright = np.asarray(ImageOps.exif_transpose(image))
    assert read_grey(content, 3) == pytest.approx(upright[::32, ::32] / 255, abs=0.02)
    assert np.abs(read_colour(content, 64, 64) - read_colour(saved(upright), 64, 64).astype(int)).mean() < 2


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
@pytest.mark.parametrize(("dtype", "white"), [("u1", 255), ("<u2", 65535), (">u2", 65535)])
def test_a_small_picture_keeps_its_exact_levels(kind, dtype, white):
    levels = np.array([[0, 1, 2], [white // 2, white - 1, white]], dtype)
    grey = read_grey(saved(levels, kind), 32)
    assert grey.dtype == np.float64
    assert np.array_equal(grey, levels / white)
    assert np.array_equal(read_colour(saved(levels, kind), 2, 2)[..., 1], np.rint(levels[:, :2] / white * 255))


@pytest.mark.parametrize(("mode", "kind"), [("RGB", "PNG"), ("P", "PNG"), ("CMYK", "TIFF"), ("CMYK", "JPEG")])
def test_colour_becomes_its_brightness(mode, kind):
    content = saved(Image.new("RGB", (8, 8), "red").convert(mode), kind)
    assert read_grey(content, 8) == pytest.approx(0.299, abs=0.005)
    assert read_colour(content, 8, 1).tolist() == [[[255, 0, 0]]]


@pytest.mark.parametrize(
    ("content", "grey"),
    [
        (saved(np.array([[True, False]])), [1, 0]),
        (png(1, 1, 16, 2, b"\x33\x33" * 3), [0.2]),
        (saved(np.array([[0.25, 0.5]], np.float32), "TIFF"), [0.25, 0.5]),
        (saved(np.array([[-2, 0, 6]], np.float32), "TIFF"), [0, 0.25, 1]),
        (saved(np.array([[0, 250, 1000]], np.int32), "TIFF"), [0, 0.25, 1]),
        (saved(np.array([[0, 65535]], np.uint16), "TIFF", tiffinfo={262: 0}), [1, 0]),
    ],
    ids=["1-bit", "16-bit colour", "floats", "floats out of range", "32-bit", "white is zero"],
)
def test_other_depths_lie_from_zero_to_one(content, grey):
    assert read_grey(content, 8).tolist() == [grey]


@pytest.mark.parametrize(
    "content",
    [
        saved(np.array([[[0, 0, 0, 0], [0, 0, 0, 255]]], np.uint8)),
        saved(np.array([[[0, 0], [0, 255]]], np.uint8)),
        saved(np.array([[9, 0]], np.uint8), transparency=9),
        saved(np.array([[900, 0]], np.uint16), transparency=900),
        saved(Image.fromarray(np.array([[9, 0]], np.uint8)).convert("P"), transparency=9),
        saved(Image.fromarray(np.array([[9, 0]], np.uint8)).convert("P"), "GIF", transparency=9),
        png(2, 1, 2, 0, b"\x40", transparent=b"\0\1"),
        png(2, 1, 4, 0, b"\x30", transparent=b"\0\3"),
        png(2, 1, 16, 2, b"\x40\0" * 3 + bytes(6), transparent=b"\x40\0" * 3),
    ],
    ids=["RGBA", "LA", "grey", "16-bit", "palette", "GIF", "2-bit", "4-bit", "16-bit colour"],
)
def test_transparent_pixels_are_white(content):
    assert read_grey(content, 8).tolist() == [[1, 0]]
    assert read_colour(content, 1, 1).tolist() == [[[255, 255, 255]]]


def test_white_in_a_12_bit_tiff_is_4095():
    depth = struct.pack("<HHI", 258, 3, 1)
    content = saved(np.array([[0xF3FF, 0x33]], "<u2"), "TIFF").replace(depth + b"\x10", depth + b"\x0c")
    assert read_grey(content, 8) == pytest.approx(np.array([[1, 0.2]]))


def test_half_transparent_black_is_grey():
    assert read_grey(saved(Image.new("RGBA", (1, 1), (0, 0, 0, 51))), 8).tolist() == [[0.8]]


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "TIFF", "MPO"])
def test_the_first_of_several_frames_is_read(kind):
    first, second = (Image.new("RGB", (8, 8), colour) for colour in ("black", "white"))
    assert read_grey(saved(first, kind, save_all=True, append_images=[second]), 8).max() < 0.01


def test_reducing_averages_over_areas_exactly():
    levels = noise(10, 15)
    expected = levels.repeat(4, axis=0).repeat(6, axis=1).reshape(4, 10, 6, 15).mean(axis=(1, 3)) / 255
    assert read_grey(saved(levels), 6) == pytest.approx(expected, abs=1e-12)
    assert resize_grey(levels / 255, (4, 6)) == pytest.approx(expected, abs=1e-12)


def test_a_large_jpeg_decoded_small_gives_the_same_picture():
    large = BLOCKS.repeat(33, axis=0).repeat(33, axis=1)[:-1, :-1]
    content = saved(large, "JPEG")
    assert read_grey(content, 3) == pytest.approx(BLOCKS[::32, ::32] / 255, abs=0.005)
    assert np.abs(read_colour(content, 64, 56) - read_colour(saved(large), 64, 56).astype(int)).max() <= 2


@pytest.mark.parametrize(("shape", "reduced"), [((1, 30000), (1, 32)), ((30000, 1), (32, 1))])
def test_a_thin_picture_keeps_one_pixel_across(shape, reduced):
    content = saved(np.full(shape, 77, np.uint8))
    assert np.array_equal(read_grey(content, 32), np.full(reduced, 77 / 255))
    assert np.array_equal(read_colour(content, 256, 224), np.full((224, 224, 3), 77))


def test_resizing_crops_the_centre_and_enlarges_by_nearest_pixel():
    picture = np.arange(8.0).reshape(2, 4)
    assert np.array_equal(resize_grey(picture, (2, 4)), picture)
    assert resize_grey(picture, (2, 1)).tolist() == [[1], [5]]
    assert resize_grey(picture, (1, 1)).tolist() == [[3.5]]
    assert np.array_equal(resize_grey(picture, (6, 6)), picture[:, 1:3].repeat(3, axis=0).repeat(3, axis=1))


@pytest.mark.parametrize("size", [(1, 1), (7, 5), (1, 60), (36, 36), (100, 333)])
def test_a_flat_picture_stays_exactly_flat(size):
    assert np.array_equal(resize_grey(np.full((37, 53), 0.1), size), np.full(size, 0.1))


@pytest.mark.parametrize(("height", "width"), [(480, 640), (700, 363), (476, 80), (50, 71), (30, 700), (1500, 2100)])
def test_colour_matches_resizing_and_then_cropping(height, width):
    levels = noise(height, width, 3)
    rows, columns = (side * 256 // min(height, width) for side in (height, width))
    resized = np.asarray(Image.fromarray(levels).resize((columns, rows), Image.Resampling.BICUBIC), int)
    expected = resized[(rows - 224) // 2 :, (columns - 224) // 2 :][:224, :224]
    assert np.abs(read_colour(saved(levels, compress_level=0), 256, 224) - expected).max() <= 1


def test_colour_at_the_right_size_is_only_cropped():
    levels = noise(256, 301, 3)
    assert np.array_equal(read_colour(saved(levels), 256, 224), levels[16:240, 38:262])


@pytest.mark.parametrize(
    "content", [b"", b"1,2\n3,4", b"<svg/>", b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 8 8\n"], ids=range(4)
)
def test_other_content_is_not_a_picture(content):
    with pytest.raises(NotAPicture):
        read_grey(content, 32)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_a_truncated_picture_is_called_damaged(kind, share):
    content = (HEIC / "noise.heic").read_bytes() if kind == "HEIF" else saved(noise(64, 64, 3), kind)
    with pytest.raises(InputError, match="cut short"):
        read_grey(content[: int(len(content) * share)], 32)


@pytest.mark.parametrize(
    ("content", "grey"),
    [
        (b"P2 2 1 15 3 15 ", [0.2, 1]),
        (b"P5 2 1 65535 \x33\x33\x66\x66", [0.2, 0.4]),
        (b"P2 2 1 1000 200 400 ", [0.2, 0.4]),
    ],
)
def test_a_pgm_states_its_own_white(content, grey):
    assert read_grey(content, 8).tolist() == [grey]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("exif", [b"Exif\0\0garbage!", b"Exif\0\0II*\0\x08\0\0\0\xff\xff\x12", b"Exif\0\0MM"])
def test_a_bad_exif_block_spoils_no_picture(kind, exif):
    with warnings.catch_warnings(action="ignore"):  # Pillow's, of the block
        grey = read_grey(saved(BLOCKS, kind, exif=exif), 3)
    assert grey == pytest.approx(BLOCKS[::32, ::32] / 255, abs=0.02)


def test_pillows_own_limit_is_left_alone():
    show = "import PIL.Image; print(PIL.Image.MAX_IMAGE_PIXELS)"
    printed = subprocess.check_output([sys.executable, "-c", f"{show}; import data.readers.photos; {show}"], text=True)
    before, after = printed.split()
    assert before == after


def test_a_picture_with_nan_is_refused():
    with pytest.raises(InputError, match="NaN"):
        read_grey(saved(np.array([[0, np.nan]], np.float32), "TIFF"), 32)


@pytest.mark.parametrize("size", [(10_001, 10_000), (16_320, 12_240), (60_000, 60_000), (1, 10**7)])
def test_too_many_pixels_are_refused_before_decoding(size):
    with pytest.raises(InputError, match="100 megapixels"):
        read_grey(png(*size, 8, 0), 32)


def test_too_many_bytes_are_refused():
    with pytest.raises(InputError, match="40 MB"):
        read_colour(bytes(MAX_PICTURE_BYTES + 1), 256, 224)
