"""Limits that can be checked without loading the libraries that read such files."""

MAX_PICTURE_BYTES = 40_000_000
MAX_TEXT_BYTES = 1_000_000
