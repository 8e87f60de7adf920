"""One visitor's lesson, driven by messages. It needs only `core`, `data`, NumPy and param."""
