"""A sheet as a file."""

from io import BytesIO
from typing import Any

import matplotlib

from dashboard.publish.signature import SIGNATURE
from dashboard.stills.canvas import SETTINGS, Canvas
from dashboard.stills.sheet import GAP, MARGIN, Layout, Sheet, Subject, draw_rows, height_of

DOTS_AN_INCH = {"png": 300, "svg": 450, "pdf": 450}
"""In SVG and PDF this is for the maps' cells alone. Viewers would blur an image with one pixel for each."""
THUMBNAIL_WIDTH = 840


def still(subject: Subject, kind: str) -> bytes:
    sheet = Sheet(subject)
    (layout := Layout([sheet], subject.theme)).draw(sheet)
    about = {
        "Title": subject.state.figures[subject.figure].title,
        "Software" if kind == "png" else "Creator": SIGNATURE,
    }
    with matplotlib.rc_context(SETTINGS):
        layout.canvas.figure.savefig(file := BytesIO(), format=kind, dpi=DOTS_AN_INCH[kind], metadata=about)
    return file.getvalue()


def thumbnail(subject: Subject) -> bytes:
    """A figure's first row, as WebP on the colour of a page."""
    row = Sheet(subject).rows[0]
    width = sum(width + GAP for _, width in row) - GAP + 2 * MARGIN
    canvas = Canvas(width, min(height_of(row), 0.6 * width + 100) + 2 * MARGIN, subject.theme)
    draw_rows(canvas, [row])
    look: dict[str, Any] = {"dpi": 72 * THUMBNAIL_WIDTH / width, "facecolor": canvas.colours["page"]}
    with matplotlib.rc_context(SETTINGS):
        canvas.figure.savefig(file := BytesIO(), format="webp", pil_kwargs={"quality": 70, "method": 2}, **look)
    return file.getvalue()
