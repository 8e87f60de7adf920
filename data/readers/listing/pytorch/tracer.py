"""A network as it grows from pasted text: its layers' names, and what PyTorch would object to."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

from core.axes import Axis, Bins, Broadcast
from core.base import InputError, Pair
from core.budget import Budget
from core.layers import IDENTITY, Layer, Pad, Pointwise
from core.network import Node
from core.smallest import Fit
from data.readers.listing.python.values import Instance, Unfollowed
from data.readers.tracing.builder import Builder
from data.readers.tracing.tensor import OPEN, Refusal, Shape, Tensor, known

BATCH = 1009
"""A prime that no one writes, so that a length which comes from the batch can be told from any other."""
UNDECLARED = 11 * OPEN
"""The input's channels, until a layer says how many it takes."""


@dataclass(frozen=True)
class Form:
    """What the text shows of its input."""

    dims: int
    channels: int | None = None
    size: Pair | None = None
    example: Shape | None = None
    """The tensor that these were read from, with its channels taken to come first."""


class Reform(Exception):
    """The text has shown more of its input's form, so tracing starts again."""

    def __init__(self, form: Form) -> None:
        self.form = form


@dataclass(frozen=True)
class Site:
    """The layer or function that is being applied."""

    kind: str
    line: int
    module: Instance | None = None
    weights: object = None
    """The learnt tensor that it uses, if the text has handled that."""

    def __str__(self) -> str:
        return f"Line {self.line}, {self.kind}"


class Tracer(Builder):
    def __init__(self, form: Form, size: Pair, budget: Budget, batch: int = BATCH) -> None:
        super().__init__(size, batch, form.dims == 1, budget)
        self.form, self.site = form, Site("Input", 1)
        self.paths: Mapping[Instance, str] = {}
        """Where a class is pasted, each module's dotted name. Otherwise layers are numbered by kind, or labelled."""
        self.labels: Mapping[Instance, str] = {}
        self.printed: Mapping[int, str] = {}
        self.inside = ""
        """The path of the module whose `forward` is being followed."""
        self.problems: list[str] = []
        self.notes: list[str] = []
        self.fit = Fit.FITS
        self._taken = {self.nodes[0].name}
        self._counts: Counter[str] = Counter()
        self._weighed: set[object] = set()
        self._has_windows = False

    @classmethod
    def for_constants(cls, budget: Budget) -> Tracer:
        """Tensors that do not depend on the picture are followed like any other, for the sake of their shapes."""
        return cls(Form(dims=0), (1, 1), budget, batch=1)

    def picture(self) -> Tensor:
        shape = BATCH, self.form.channels or UNDECLARED, *self.sizes[0][-self.form.dims :]
        return self.note(Tensor(shape, node=0, places=self.usual_places))

    def node(self, kind: str, layer: Layer, inputs: tuple[int, ...]) -> Node:
        module = self.site.module if kind == self.site.kind else None
        stem = re.sub(r"\d[dD]?$", "", kind).lower()
        if self.paths:
            path = self.paths.get(module) if module else None
            stem = path or f"{self.inside}.{stem}".lstrip(".")
            wanted = stem if stem not in self._counts and (path or stem not in self._owned) else None
        else:
            label = (module and (self.labels.get(module) or self.printed.get(module.line))) or ""
            wanted = label if label[:1].isalpha() else None
        numbered = f"{stem}_" if self.paths else stem
        self._counts[stem] += 1
        name = wanted or f"{numbered}{self._counts[stem]}"
        while name in self._taken:
            self._counts[stem] += 1
            name = f"{numbered}{self._counts[stem]}"
        self._taken.add(name)
        return Node(name, kind, layer, inputs, self.site.line)

    @cached_property
    def _owned(self) -> set[str]:
        return set(self.paths.values())

    @contextmanager
    def at(self, site: Site) -> Iterator[None]:
        """Whatever goes wrong in here is this site's fault."""
        self.site = site
        try:
            yield
        except InputError:
            raise
        except Refusal as refusal:
            raise Unfollowed(str(refusal), site.line, site.kind) from None
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            raise InputError(f"{site}: {str(error).rpartition('() ')[2]}.") from None

    def problem(self, sentence: str, fit: Fit = Fit.FITS) -> None:
        """`fit` says how the input's size is to blame, if it is."""
        if (sentence := f"Line {self.site.line}: {sentence}.") not in self.problems:
            self.problems.append(sentence)
        if self.fit is Fit.FITS:
            self.fit = fit

    def hidden(self, argument: str, consequence: str) -> None:
        """Printing leaves this argument out, and here it would matter."""
        module = self.site.module
        if module and module.line in self.printed and argument not in module.given:
            self.notes.append(f"{self.site}: printing hides {argument}. {consequence}; write it in to settle that.")

    def expect(self, have: int, want: int, noun: str = "channel", fit: Fit = Fit.FITS) -> None:
        """The layer takes `want` channels or inputs."""
        per_channel, rest = divmod(have, UNDECLARED)
        if known(want) and rest == 0 and want % per_channel == 0 and not self.form.channels:
            raise Reform(replace(self.form, channels=want // per_channel))  # this shows the input's channels
        if known(want) and known(have) and have != want:
            self.problem(f"{self.site.kind} expects {want:,} {noun}{'' if want == 1 else 's'} and gets {have:,}", fit)

    def learn(self, x: Tensor, count: int, bias: int = 0, weights: object = None) -> Tensor:
        """Parameters that are used twice count where they are first used. A plain tensor has none."""
        module = self.site.module
        weights = weights or self.site.weights or module
        if not weights:
            return self.weigh(x, 0)
        gains = module.gains if module else 0
        counts = {weights: count, (module or weights, "bias"): bias + gains}
        new = {owner: n for owner, n in counts.items() if owner not in self._weighed}
        self._weighed.update(new)
        return self.weigh(x, known(sum(new.values())))

    def follows_size(self, x: Tensor) -> bool:
        """Whether a larger input would give `x` more entries."""
        node = self.nodes[x.node or 0]
        while node.inputs and node.layer.pointwise:
            node = self.nodes[node.inputs[0]]
        return not isinstance(node.layer.cols, Bins)

    def window(self, x: Tensor, layer: Callable[..., Layer], rules: Sequence[Axis]) -> Tensor:
        """Add a layer with a rule for each of the last axes."""
        kind, dims, x = self.site.kind, len(rules), self.settle(x)
        if len(x.shape) < 3 or (x.spatial and self.flat(x)):
            raise ValueError("it needs a map, but Flatten or Linear has ended the spatial part")
        if dims != self.form.dims and self.size(x) == (1, 1) and len(x.shape) == dims + 2:  # as along pooled channels
            lengths = (max(rule.length(n), 0) for rule, n in zip(rules, x.shape[2:], strict=True))
            out = self.unvalued(self.add(kind, Pointwise(), x))
            return replace(out, shape=(*x.shape[:2], *lengths), places=(None, None))
        if dims != self.form.dims and len(x.shape) != dims + 2:
            if self._has_windows or not self.form.dims:
                raise ValueError("1d and 2d layers cannot be mixed")
            raise Reform(Form(dims))
        if len(x.shape) != dims + 2:
            raise Refusal(f"it needs a tensor of {dims + 2} axes, and gets one of {len(x.shape)}")
        self._has_windows = True
        return self.slide(kind, layer, self.unflattened(x), dict(enumerate(rules, 2)))

    def unflattened(self, x: Tensor) -> Tensor:
        """A vector that was reshaped into a map, as in a generator or a decoder. Each unit reads all that it read."""
        if self.size(x) != (1, 1) or len(x.shape) != self.form.dims + 2 or max(x.shape[2:]) == 1 or x.spatial:
            return x
        if x.copies == 1:
            x.require_alike_channels()
        rows = IDENTITY if self.line_shaped else Broadcast(x.shape[2])
        learnt = x.copies == 1
        out = self.add("Unflatten", Pad(rows, Broadcast(x.shape[-1]), tied=(learnt, learnt)), x)
        return self.note(self.unvalued(replace(out, places=self.usual_places)))
