"""What PyTorch's modules, layers and functions do to shapes and fields, with its spelling, defaults and refusals."""
