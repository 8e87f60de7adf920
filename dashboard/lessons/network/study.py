"""A network at one input size, within what a page can show."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod

from core.base import InputError, Pair
from core.budget import SECOND, Budget, OverBudget
from core.field import centres, trace
from core.geometry import Stage, local_sizes
from core.network import Network
from core.shift import Comparison, Motion, compare, motions, pay_to_compare
from dashboard.report.survey import Survey
from dashboard.report.words import extent
from data.readers.networks import Design, from_text
from data.readers.pictures import Picture
from data.samples.kernels import Kernel

MAX_INPUT_SIDE = 640
MAX_MAP_CELLS, MAX_MAP_SIDE = 1024**2, 2**14
MAX_TRACED_CELLS = 50_000_000
MAX_TABLE_ENTRIES = 2_000_000
MAX_VALUED_CELLS, MAX_VALUED_TAPS = 5_000_000, 50_000_000
_ELSEWHERE = "Give a smaller size, or use the command `shiftlens field`."


@dataclass(frozen=True, eq=False)
class Geometry:
    survey: Survey
    pixels: list[int]
    """How many each layer's centre unit reads."""
    local: list[Pair]

    @property
    def network(self) -> Network:
        return self.survey.network

    @property
    def stages(self) -> list[Stage]:
        return self.survey.stages


@dataclass(frozen=True, eq=False)
class Study:
    """A geometry with the weights that the page runs it with."""

    geometry: Geometry
    kernel: Kernel | None
    weighted: Network
    without_values: str | None
    """Why the page shows geometry alone, if it does."""

    def compare(self, picture: Picture, by: Pair, fill: str) -> Iterator[Comparison]:
        return compare(self.weighted, self.geometry.stages, picture.values[None], by, fill)


@dataclass(frozen=True, eq=False)
class Response:
    """What one shift does."""

    pixels: Comparison
    moves: list[Motion]
    """By node; each is a `Comparison` if the study has values."""


def design_of(listing: str) -> Design:
    return from_text(listing, Budget(SECOND * 2))


def geometry_of(design: Design, size: Pair) -> Geometry:
    if max(size) > MAX_INPUT_SIDE:
        raise InputError(f"size cannot be {extent(size)}: this page takes {MAX_INPUT_SIDE} px a side. {_ELSEWHERE}")
    survey = Survey.of(design, size, Budget(SECOND * 2))
    network, stages, budget = survey.network, survey.stages, Budget(SECOND)
    if network.last_map == 0:
        raise InputError(survey.reading.stopped or "The network has no spatial map to trace.")
    if not _fits_a_browser(stages):
        raise InputError(f"At {extent(size)} this network is too large to trace on a page. {_ELSEWHERE}")
    pixels = [field.count() for field in trace(stages, centres(stages), budget)]
    return Geometry(survey, pixels, local_sizes(network, stages, budget))


def study_of(geometry: Geometry, kernel: Kernel | None) -> Study:
    network, reason = geometry.network, geometry.survey.why_no_values(kernel)
    if not reason and not _runs_promptly(geometry):
        reason = "Geometry only: at this size the network is too large to run here."
    return Study(geometry, kernel, network.with_kernel(kernel.weights) if kernel and not reason else network, reason)


def response_to(study: Study, picture: Picture, by: Pair, fill: str) -> Response:
    comparisons = study.compare(picture, by, fill)
    pixels = next(comparisons)
    return Response(
        pixels, motions(study.geometry.stages, by, fill) if study.without_values else [pixels, *comparisons]
    )


def _fits_a_browser(stages: list[Stage]) -> bool:
    """It is sent every layer's tables, and traces over every map."""
    cells = [prod(stage.size) for stage in stages]
    entries = sum(map(sum, _table_sizes(stages)))
    longest = max(max(stage.size) for stage in stages)
    return (
        longest <= MAX_MAP_SIDE
        and max(cells) <= MAX_MAP_CELLS
        and sum(cells) <= MAX_TRACED_CELLS
        and entries <= MAX_TABLE_ENTRIES
    )


def _runs_promptly(geometry: Geometry) -> bool:
    """The page runs it again for every shift, and keeps every map."""
    try:
        pay_to_compare(geometry.network, geometry.stages, (1, 1), Budget(SECOND))
    except OverBudget:
        return False
    cells, taps = sum(prod(stage.size) for stage in geometry.stages), sum(map(prod, _table_sizes(geometry.stages)))
    return cells <= MAX_VALUED_CELLS and taps <= MAX_VALUED_TAPS


def _table_sizes(stages: list[Stage]) -> Iterator[list[int]]:
    """Each layer's outputs × taps, per axis."""
    for stage in stages[1:]:
        axes = zip(stage.node.layer.axes, stage.size, stages[stage.node.inputs[0]].size, strict=True)
        yield [outputs * axis.taps(inputs) for axis, outputs, inputs in axes]
