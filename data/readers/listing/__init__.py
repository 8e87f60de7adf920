"""Pasted PyTorch, from a list of layers to a whole training script, as a network. It is interpreted, never run."""

from data.readers.listing.reader import Listing

__all__ = ["Listing"]
