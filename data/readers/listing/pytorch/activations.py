"""PyTorch's pointwise layers, at inference time and as first made, before any training."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from core.base import Floats

Function = Callable[[Floats], Any]


def _sigmoid(x: Floats) -> Floats:
    return np.asarray((1 + np.tanh(x / 2)) / 2)


def _clip(low: float, high: float) -> Function:
    return lambda x: x.clip(low, high)


def _leaky(slope: float) -> Function:
    return lambda x: np.where(x > 0, x, slope * x)


def _elu(alpha: float, scale: float = 1) -> Function:
    return lambda x: scale * np.where(x > 0, x, alpha * np.expm1(np.minimum(x, 0)))


def _celu(alpha: float) -> Function:
    return lambda x: np.where(x > 0, x, alpha * np.expm1(np.minimum(x, 0) / alpha))


def _softplus(beta: float, threshold: float) -> Function:
    return lambda x: np.where(beta * x > threshold, x, np.logaddexp(0, beta * x) / beta)


def _gelu(x: Floats) -> Floats:
    return np.asarray(x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2)


def _gelu_tanh(x: Floats) -> Floats:
    return x * _sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3))


def _dropout(p: float = 0.5, inplace: bool = False) -> Function:
    return np.asarray


POINTWISE: dict[str, Callable[..., Function]] = {
    "Identity": lambda: np.asarray,
    "ReLU": lambda inplace=False: lambda x: np.maximum(x, 0),
    "ReLU6": lambda inplace=False: _clip(0, 6),
    "Hardtanh": lambda min_val=-1, max_val=1, inplace=False: _clip(float(min_val), float(max_val)),
    "LeakyReLU": lambda negative_slope=0.01, inplace=False: _leaky(float(negative_slope)),
    "PReLU": lambda num_parameters=1, init=0.25: _leaky(float(init)),
    "ELU": lambda alpha=1, inplace=False: _elu(float(alpha)),
    "CELU": lambda alpha=1, inplace=False: _celu(float(alpha)),
    "SELU": lambda inplace=False: _elu(1.6732632423543772, 1.0507009873554805),
    "GELU": lambda approximate="none": _gelu_tanh if approximate == "tanh" else _gelu,
    "SiLU": lambda inplace=False: lambda x: x * _sigmoid(x),
    "Mish": lambda inplace=False: lambda x: x * np.tanh(np.logaddexp(0, x)),
    "Softplus": lambda beta=1, threshold=20: _softplus(float(beta), float(threshold)),
    "Sigmoid": lambda: _sigmoid,
    "LogSigmoid": lambda: lambda x: -np.logaddexp(0, -x),
    "Softsign": lambda: lambda x: x / (1 + abs(x)),
    "Tanh": lambda: np.tanh,
    "Hardsigmoid": lambda inplace=False: lambda x: (x / 6 + 0.5).clip(0, 1),
    "Hardswish": lambda inplace=False: lambda x: x * (x / 6 + 0.5).clip(0, 1),
    "Softmax2d": lambda: np.ones_like,  # over the channels, of which there is one
    **dict.fromkeys(("Dropout", "Dropout1d", "Dropout2d", "AlphaDropout"), _dropout),
}
