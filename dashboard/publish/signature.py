"""How a file that shiftlens wrote is told from anyone else's."""

SIGNATURE = "Drawn by shiftlens"
"""In the metadata of a still or a film."""
_GENERATOR = b'<meta name="generator" content="shiftlens">'


def is_ours(start: bytes, end: bytes, suffix: str) -> bool:
    """By the two ends of a file. A page of someone else's may well have one of our pictures in it."""
    if suffix in (".svg", ".pdf", ".png", ".gif", ".mp4"):
        return SIGNATURE.encode() in (end if suffix == ".pdf" else start if suffix == ".mp4" else start[:1500])
    return _GENERATOR in start[:400]
