"""Users' pictures, read through Pillow: upright, over white, and no larger than needed."""

from contextlib import suppress
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pi_heif import register_heif_opener
from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError

from core.base import Floats, InputError, Pair
from data.readers.limits import MAX_PICTURE_BYTES
from data.readers.resizing import reduced

MAX_PIXELS = 100_000_000
MAX_PHOTO_SIDE = 100_000

_TOO_LARGE = (
    f"This picture is too large: the limits are {MAX_PIXELS // 10**6} megapixels and {MAX_PHOTO_SIDE:,} px a side."
)
_DAMAGED = "This picture is cut short, damaged or of an unusual kind. Save it again as PNG or JPEG."
_SIDEWAYS = (5, 6, 7, 8)
"""EXIF's orientations that swap height and width."""

register_heif_opener()
Image.init()
_FORMATS = [name for name in Image.ID if name != "EPS"]  # which Pillow hands to Ghostscript to run


class NotAPicture(InputError):
    """The content is in none of the picture formats; it may still be a table."""


def read_grey(content: bytes, longest: int) -> Floats:
    """The picture as grey from 0 to 1, averaged down until neither side is longer than `longest`."""
    image, size = _open(content, longest)
    levels, white = _levels(image)
    return reduced(levels, size, longest) / white


def read_colour(content: bytes, short_side: int, crop: int) -> NDArray[np.uint8]:
    """The central `crop` × `crop` RGB pixels of the picture, once resized (bicubic) to `short_side` ≥ `crop`."""
    image, size = _open(content, short_side)
    if image.mode != "RGB":
        levels, white = _levels(image)
        image = Image.fromarray(np.rint(levels * np.float32(255 / white)).astype(np.uint8)) if white != 255 else image
    height, width = (side * short_side // min(size) for side in size)
    top, left = (height - crop) // 2, (width - crop) // 2
    if max(height, width) <= 16 * short_side:
        centre = image.resize((width, height), Image.Resampling.BICUBIC).crop((left, top, left + crop, top + crop))
    else:  # a strip could fill the memory once enlarged, so resize only its centre
        corners = np.array([[left, top], [left + crop, top + crop]])
        (x0, y0), (x1, y1) = (corners * image.size / (width, height)).tolist()
        centre = image.resize((crop, crop), Image.Resampling.BICUBIC, (x0, y0, x1, y1))
    return np.array(centre.convert("RGB"))


def as_png(pixels: NDArray[np.uint8]) -> bytes:
    file = BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def _open(content: bytes, side: int) -> tuple[Image.Image, Pair]:
    """The first frame, upright and opaque, and its full size. A photo far larger than `side` is decoded smaller."""
    if len(content) > MAX_PICTURE_BYTES:
        raise InputError(f"This file is too large: the limit is {MAX_PICTURE_BYTES // 10**6} MB.")
    try:
        file = Image.open(BytesIO(content), formats=_FORMATS)
        width, height = file.size
        if width * height > MAX_PIXELS or max(width, height) > MAX_PHOTO_SIDE:
            raise InputError(_TOO_LARGE)
        file.draft(None, (max(4 * side, 512),) * 2)
        _scale_transparency(file)
        file.load()  # TIFF and HEIC turn themselves upright, and then report no orientation
        with suppress(Exception):  # a bad EXIF block fails in many ways, and spoils no pixel
            if file.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS:
                width, height = height, width
            ImageOps.exif_transpose(file, in_place=True)
        return _opaque(file), (height, width)
    except InputError:
        raise
    except Image.DecompressionBombError, Image.DecompressionBombWarning:
        raise InputError(_TOO_LARGE) from None
    except UnidentifiedImageError:
        if _starts_as_a_picture(content):
            raise InputError(_DAMAGED) from None
        raise NotAPicture("This is not a PNG, JPEG, WebP, HEIC or other picture that can be read.") from None
    except Exception as error:  # the decoders raise many kinds
        raise InputError(_DAMAGED) from error


def _starts_as_a_picture(content: bytes) -> bool:
    """Whether one of Pillow's formats knows its first 16 bytes."""
    checks = (Image.OPEN[name][1] for name in _FORMATS)
    return len(content) > 16 and any(accepts(content[:16]) for accepts in checks if accepts)


def _scale_transparency(file: ImageFile.ImageFile) -> None:
    """Pillow brings a 16-bit PNG's colours to 8 bits, but not its transparent one: do the same to that."""
    if file.format == "PNG" and file.tile[0].args == "RGB;16B" and "transparency" in file.info:
        file.info["transparency"] = tuple(level >> 8 for level in file.info["transparency"])


def _opaque(image: Image.Image) -> Image.Image:
    """The picture over white, as 8-bit grey or RGB; deeper grey becomes 16-bit, or floats from 0 to 1."""
    if image.mode.startswith(("I", "F")):
        return Image.fromarray(_deep_grey(image))
    if not image.has_transparency_data:
        return image if image.mode in ("L", "RGB") else image.convert("L" if image.mode == "1" else "RGB")
    paper, ink = Image.new("RGB", image.size, "white"), image if image.mode == "RGBA" else image.convert("RGBA")
    paper.paste(ink, mask=ink)
    return paper


def _deep_grey(image: Image.Image) -> NDArray[Any]:
    """Floats and signed or 32-bit integers state no white: they are squeezed just enough to lie from 0 to 1."""
    levels, tags = np.asarray(image), getattr(image, "tag_v2", {})
    sixteen_bits = image.mode.startswith("I;16") or (image.mode, image.format) == ("I", "PPM")
    if sixteen_bits and tags.get(ExifTags.Base.BitsPerSample) != (12,):
        white = 65535
        levels = np.where(levels == image.info.get("transparency", white), white, levels).astype(np.uint16)
    else:
        if image.mode == "I" and tags.get(ExifTags.Base.SampleFormat, (1,)) == (1,):
            levels = levels.view(np.uint32)
        if not np.isfinite(levels).all():
            raise InputError("This picture holds NaN or infinite values. Replace them with numbers.")
        low, high = min(0, float(levels.min())), max(4095 if ";" in image.mode else 1, float(levels.max()))
        white, levels = 1, ((levels - np.float64(low)) / (high - low)).astype(np.float32)
    return white - levels if tags.get(ExifTags.Base.PhotometricInterpretation) == 0 else levels


def _levels(image: Image.Image) -> tuple[NDArray[Any], int]:
    """The grey levels of an opaque picture, and the level of white."""
    grey = image.convert("L") if image.mode == "RGB" else image
    return np.asarray(grey), {"L": 255, "I;16": 65535, "F": 1}[grey.mode]
