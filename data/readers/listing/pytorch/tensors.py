"""A tensor as pasted text handles it: its methods and operators, and the functions that combine several."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from math import prod
from typing import Any

import numpy as np

from core.axes import Bins
from core.layers import IDENTITY, AvgPool
from data.readers.listing.python.objects import Machine
from data.readers.listing.python.values import Native, Partial, Special, Unfollowed, Unknown, describe, settled
from data.readers.listing.pytorch import shapes
from data.readers.listing.pytorch.arguments import LENIENT, axis_of
from data.readers.listing.pytorch.tracer import Site, Tracer
from data.readers.tracing import layout, mixing
from data.readers.tracing.tensor import Refusal, Shape, Tensor, known

OPERATION_STEPS = 25
OPERATORS: dict[type[ast.AST], tuple[str, Callable[..., Any]]] = {
    ast.Add: ("add", np.add),
    ast.Sub: ("sub", np.subtract),
    ast.Mult: ("mul", np.multiply),
    ast.Div: ("div", np.divide),
    ast.Pow: ("pow", np.power),
    ast.USub: ("neg", np.negative),
}


@dataclass(frozen=True, eq=False)
class Weights:
    """One learnt tensor, however it is later reshaped."""

    count: int


@dataclass(eq=False)
class Value(Special):
    """`tensor` changes when the text changes this one in place."""

    net: Tracer
    tensor: Tensor
    weights: Weights | None = None
    written: bool = False
    """Whether the text has set its numbers."""
    masked: bool = False
    """Whether it is a kernel that was multiplied by another tensor, which may have switched taps off."""

    @property
    def traced(self) -> bool:
        return self.net.form.dims > 0

    def attribute(self, run: Machine, name: str) -> Any:
        match name:
            case "shape":
                return shapes.visible(self.tensor.shape, run.line)
            case "ndim":
                return len(self.tensor.shape)
            case "data":
                return self
        method = run.imported(f"torch.Tensor.{name.removesuffix('_')}")
        if not isinstance(method, Native) and not self.traced:
            return method
        if name.endswith("_"):
            return Partial(_IN_PLACE, (settled(method), self))
        return Partial(method, (self,)) if isinstance(method, Native) else method

    def set_attribute(self, run: Machine, name: str, value: Any) -> None:
        if self.traced:
            raise run.refusal("cannot follow a change to a tensor in place")
        if name == "data" and value is not self:
            self.written = True
            if isinstance(value, Value):
                self.tensor, self.masked = value.tensor, value.masked

    def copy(self) -> Value:
        return replace(self, weights=self.weights and Weights(self.weights.count))

    def item(self, run: Machine, index: Any) -> Any:
        return apply(run, Site("indexing", run.line), shapes.index, self, (index,), {})

    def operate(self, run: Machine, op: ast.AST, operands: tuple[Any, ...], in_place: bool) -> Any:
        if type(op) not in OPERATORS:
            return run.unknown("cannot follow this operator on a tensor")
        result = combine(run, *OPERATORS[type(op)], operands)
        self.masked |= in_place and isinstance(op, ast.Mult) and isinstance(result, Unknown)
        return self.become(result) if in_place and self is operands[0] else result

    def become(self, result: Any) -> Any:
        if not isinstance(result, Value):
            return settled(result) if self.traced else result
        self.net, self.tensor, self.masked = result.net, result.tensor, result.masked
        return self


_IN_PLACE = Native(
    "in place", lambda run, method, x, /, *args, **kwargs: x.become(run.call(method, x, *args, **kwargs))
)


def constant(run: Machine, shape: Sequence[int], weights: Weights | None = None) -> Value:
    """A tensor that does not depend on the picture."""
    run.tick(OPERATION_STEPS)
    return Value(Tracer.for_constants(run.budget), Tensor(tuple(shape), node=0), weights)


def unlearnt(value: Any) -> Any:
    return replace(value, weights=None) if isinstance(value, Value) else value


def kernel_arguments(run: Machine, site: Site, weight: Value, groups: Any) -> dict[str, Any]:
    """The channel counts and kernel size that a convolution's weights stand for."""
    if weight.masked:
        raise Unfollowed("its weights are masked, and which taps that leaves is not followed", site.line, site.kind)
    if weight.traced or len(weight.tensor.shape) < 3:
        raise Unfollowed("it needs weights of 3 or 4 axes that do not depend on the picture", site.line, site.kind)
    first, second, *kernel = weight.attribute(run, "shape")
    counts = first, run.operate(ast.Mult(), second, groups)
    inputs, outputs = counts if "transpose" in site.kind.lower() else counts[::-1]
    return {"in_channels": inputs, "out_channels": outputs, "kernel_size": kernel}


def apply(
    run: Machine, site: Site, function: Callable[..., Any], x: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    """Apply a function of (tracer, tensor, ...), as the layers and most methods are."""
    if isinstance(x, Unknown):
        return x
    if not isinstance(x, Value):
        raise run.refusal(f"{site.kind} needs a tensor, and gets {describe(x)}")
    run.tick(OPERATION_STEPS)
    needed = [value for name, value in kwargs.items() if name not in LENIENT]
    settled(run.unknown_in(needed))
    with x.net.at(site):
        result = function(x.net, x.tensor, *args, **kwargs)
        if isinstance(result, tuple):
            run.tick(OPERATION_STEPS * len(result))
            return tuple(Value(x.net, x.net.note(each), x.weights) for each in result)
        out = Value(x.net, x.net.note(result), x.weights)
    return x.become(out) if kwargs.get("inplace") is True else out


def combine(
    run: Machine, kind: str, function: Callable[..., Any], operands: Sequence[Any], site: Site | None = None
) -> Any:
    """Arithmetic among tensors and numbers, entry by entry."""
    run.tick(OPERATION_STEPS * len(operands))
    tensors = [each for each in operands if isinstance(each, Value)]
    traced = [each for each in tensors if each.traced]
    if odd := [each for each in operands if not isinstance(each, Value | int | float)]:
        unknown = odd[0] if isinstance(odd[0], Unknown) else run.unknown(f"{kind} cannot take {describe(odd[0])}")
        return settled(unknown) if traced else unknown
    if not tensors:
        return run.unknown(f"{kind} needs a tensor")
    net = (traced or tensors)[0].net
    with net.at(site or Site(kind, run.line)):
        shape = _broadcast(net, [each.tensor for each in tensors], [each.tensor for each in traced])
        constants = [each for each in tensors if not each.traced]
        learnt = next((each.weights for each in constants if each.weights), None)
        if not traced:
            kernels = [each for each in tensors if len(each.tensor.shape) > 1 and prod(each.tensor.shape[-2:]) > 1]
            masked = (function is np.multiply and len(kernels) > 1) or any(each.masked for each in tensors)
            return replace(constant(run, shape, learnt), masked=masked)
        paths = [layout.stretched(each.tensor, shape) for each in traced]
        if len(paths) > 1 or site:
            out = mixing.join(net, kind, paths, function)
        else:
            of_map = partial(_with_numbers, function, operands)
            out = mixing.pointwise(net, kind, paths[0], of_map, [each.tensor.shape for each in constants])
        out = net.unvalued(out) if constants else out
        return Value(net, net.note(net.learn(out, learnt.count, weights=learnt) if learnt else out))


def _with_numbers(function: Callable[..., Any], operands: Sequence[Any], x: Any) -> Any:
    return function(*(x if isinstance(each, Value) else each for each in operands))


def _broadcast(net: Tracer, tensors: list[Tensor], maps: list[Tensor]) -> Shape:
    shape = []
    for back, lengths in enumerate(zip_longest(*(reversed(x.shape) for x in tensors), fillvalue=1), 1):
        stated = sorted({n for n in lengths if n > 1 and known(n)})
        if len(stated) > 1 and any(len(x.shape) - back in x.spatial for x in maps):
            raise _different_sizes(net, maps)
        if len(stated) > 1:
            net.problem(f"{net.site.kind} joins tensors of {stated[0]:,} and {stated[-1]:,} channels")
        shape.append(max(stated or lengths))
    return tuple(shape[::-1])


def _different_sizes(net: Tracer, maps: list[Tensor]) -> ValueError:
    sizes = [f"{height}×{width}" for height, width in dict.fromkeys(map(net.size, maps))]
    if len(sizes) == 1:
        return ValueError(f"the other tensor does not fit its {sizes[0]} map")
    return ValueError(f"its paths give maps of different sizes, {' and '.join(sizes[:4])}")


def concatenate(run: Machine, tensors: Any, dim: Any, site: Site | None = None) -> Any:
    values = list(run.iterate(tensors))
    run.tick(OPERATION_STEPS * len(values))
    traced = [each for each in values if isinstance(each, Value) and each.traced]
    if not values or not all(isinstance(each, Value) for each in values):
        unknown = run.unknown_in(values) or run.unknown("cat needs a list of tensors")
        return settled(unknown) if traced else unknown
    net, parts, maps = (traced or values)[0].net, [each.tensor for each in values], [each.tensor for each in traced]
    with net.at(site or Site("cat", run.line)):
        along = axis_of(parts[0], settled(dim))
        for part in parts:
            lengths = enumerate(zip_longest(part.shape, parts[0].shape, fillvalue=0))
            if any(i != along and a != b and known(max(a, b)) for i, (a, b) in lengths):
                raise _different_sizes(net, maps or parts)
        shape = (*parts[0].shape[:along], sum(part.shape[along] for part in parts), *parts[0].shape[along + 1 :])
        if not traced:
            return constant(run, shape)
        if mixing.side_by_side(net, maps, along):
            maps = [_gathered(net, x) for x in maps]
        elif along == 0 and len(shape) <= net.form.dims + 2:
            raise Refusal("it joins tensors along the batch; for channels, give dim=1")
        out = mixing.concat(net, net.site.kind, maps, along, shape)
        return Value(net, net.note(out if len(traced) == len(values) else net.unvalued(out)))


def _gathered(net: Tracer, x: Tensor) -> Tensor:
    """A flattened map as a vector. Its entries have different fields, and only a dense layer makes them alike."""
    layer = AvgPool(IDENTITY if net.line_shaped else Bins(1), Bins(1), tied=(True, True))
    return net.unvalued(replace(net.add("flatten", layer, x), places=(None, None), mixed=True))
