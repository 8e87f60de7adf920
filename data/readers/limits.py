"""Limits that can be checked without loading the libraries that read such files."""

MAX_PICTURE_BYTES = 40_000_000
