"""Timings of every lesson and command: `python -m benchmark`."""
