"""Following the chosen model's `forward` with a picture of one size."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from core.base import InputError, Pair
from core.budget import Budget, OverBudget
from core.geometry import check_input
from data.readers.listing.choice import NO_LAYERS, choose, left_open
from data.readers.listing.python.objects import STEP_COST
from data.readers.listing.python.values import Instance, settled
from data.readers.listing.pytorch.modules import named_modules, tidy
from data.readers.listing.pytorch.tensors import Value
from data.readers.listing.pytorch.tracer import Form, Reform, Site, Tracer
from data.readers.listing.script import Script
from data.readers.listing.text import parse
from data.readers.tracing.reading import Reading
from data.readers.tracing.tensor import Shape, Tensor, known

TRIAL_SIDE = 2**16
MOST_REFORMS = 6
_WINDOWS = r"(?i)(?:conv|transpose|pool|pad|instancenorm){}d\b"


@dataclass(frozen=True)
class _Model:
    root: Instance
    notes: list[str]
    example: Shape | None
    paths: dict[Instance, str]
    labels: dict[Instance, str]


class Listing:
    """
    >>> reading = Listing("Conv2d(1, 8, 3); Residual(ReLU())").read((8, 8))
    >>> [node.name for node in reading.network.nodes]
    ['input', 'conv1', 'relu1', 'residual1']
    """

    def __init__(self, text: str, budget: Budget | None = None) -> None:
        budget = budget or Budget()
        self._program = parse(text)
        budget.spend("The listing", 2000 * len(text))
        with self._script(budget) as script:
            model = _made(script)
        # The text's own code may change the model as it runs, and then each trace needs a new one.
        self._model = None if re.search(r"\b(?:def|lambda)\b", text) else model
        code = re.sub("#.*", "", text)
        only_1d = re.search(_WINDOWS.format(1), code) and not re.search(_WINDOWS.format(2), code)
        self._form = _form_of(model.example, 1 if only_1d else 2)
        for _ in range(MOST_REFORMS):
            if (self._form.channels and not self._form.example) or not self._learn_form(budget):
                break

    @property
    def line_shaped(self) -> bool:
        return self._form.dims == 1

    @property
    def size(self) -> Pair | None:
        """The input size that the text shows, if it does."""
        return self._form.size

    def read(self, size: Pair, budget: Budget | None = None) -> Reading:
        check_input(size)
        form, budget = self._form, budget or Budget()
        for _ in range(MOST_REFORMS):
            try:
                return self._trace(form, size, budget)
            except Reform as reform:
                form = reform.form
        raise InputError("The layers disagree about what kind of input the network takes.")

    def _learn_form(self, budget: Budget) -> bool:
        """Trace until the text shows something of its input. A fault on the way is for `read` to report."""
        try:
            self._trace(self._form, self.size or (1 if self.line_shaped else TRIAL_SIDE, TRIAL_SIDE), budget)
        except Reform as reform:
            self._form = reform.form
            return True
        except OverBudget:
            raise
        except InputError:
            pass
        return False

    @contextmanager
    def _script(self, budget: Budget) -> Iterator[Script]:
        script = Script(self._program, budget)
        script.most_steps = min(script.most_steps, int(budget.steps // STEP_COST))
        try:
            yield script
        except RecursionError:
            raise script.refusal("the text is nested too deeply, or calls itself without end") from None
        finally:
            budget.spend("The listing", STEP_COST * script.steps)

    def _trace(self, form: Form, size: Pair, budget: Budget) -> Reading:
        net = Tracer(form, size, budget)
        with self._script(budget) as script:
            model = self._model or _made(script)
            net.paths, net.labels, net.printed = model.paths, model.labels, self._program.printed
            forward = model.root.cls.find("forward") if model.root.cls.has("forward") else None
            script.line = model.root.line
            result = script.call(model.root, Value(net, net.picture()), **left_open(forward, 2))
            with net.at(Site("forward", script.line)):
                outputs = list(_outputs(script, net, result))
        if not outputs:
            raise InputError(f"Line {model.root.line}, {model.root.cls.name}: its `forward` returns no tensor.")
        network = net.network(outputs)
        if len(network.nodes) == 1:
            raise InputError(NO_LAYERS)
        used = {node.name for node in (*network.nodes, *network.flat)}
        weighted = (
            path
            for module, path in model.paths.items()
            if module.built and module.built.fixed and "Instance" not in module.built.name and path
        )
        network = replace(network, unused=tuple(path for path in weighted if path not in used))
        return Reading(network, tuple(net.problems), (*model.notes, *dict.fromkeys(net.notes)), fit=net.fit)


def _made(script: Script) -> _Model:
    script.run()
    root, notes = choose(script)
    paths = named_modules(script, root)
    labels = {child: tidy(name) for module in paths for name, child in module.children.items() if name[:1].isalpha()}
    by_path = any(module.cls.pasted for module in paths)
    return _Model(root, notes, script.examples.get(root), paths if by_path else {}, labels)


def _form_of(example: Shape | None, dims: int) -> Form:
    if not example or not all(map(known, example)):
        return Form(dims)
    size = (1, example[-1]) if dims == 1 or len(example) < 2 else (example[-2], example[-1])
    if len(example) == dims + 2:
        return Form(dims, example[1], size, example)
    return Form(dims, size=size) if len(example) == dims + 1 else Form(dims)


def _outputs(script: Script, net: Tracer, result: Any) -> Iterator[tuple[str | None, list[Tensor]]]:
    for name, each in result.items() if isinstance(result, dict) else [(None, result)]:
        values = [value for value in map(settled, script.contents(each)) if isinstance(value, Value) and value.traced]
        for value in values:
            title = tidy(name) if isinstance(name, str) and len(values) == 1 else None
            yield title, [net.note(net.unflattened(net.settle(value.tensor)))]
