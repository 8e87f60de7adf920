"""How to tile a user's network, on the page and on the command line."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, prod
from typing import Self

from core.axes import Axis, Bins, Resample
from core.base import InputError, Pair
from core.budget import Budget, OverBudget
from core.geometry import LARGEST_SQUARE, LONGEST_INPUT, local_sizes
from core.network import Network, Node, ancestors
from core.tiles import Cut, Obstacle, alignment, cut, obstacle
from dashboard.report.layers import along_axes, called
from dashboard.report.survey import Survey

REASONS: dict[Obstacle, str] = {
    "pool": "pools a whole map",
    "norm": "depends on the whole map at once",
    "weights": "has a weight for each place",
    "grid": "resamples on a grid that is pinned to the map's ends, as align_corners does",
    "size": "resizes to a size that does not keep in step with the input's",
    "wrap": "pads from the far side of the picture",
}


@dataclass(frozen=True)
class Tiling:
    network: Network
    ends: Sequence[int]
    """The maps that are to join without a seam."""
    align: Pair
    cuts: tuple[Cut, Cut] | None
    """For rows and for columns. None if it is blocked, or no tile that can be tried is large enough."""
    blocker: Node | None = None
    reason: str = ""

    @property
    def halo(self) -> Pair | None:
        return self.cuts and (self.cuts[0].halo, self.cuts[1].halo)

    def sentence(self) -> str:
        target = " and ".join(called(self.network.nodes[end]) for end in self.ends[:4])
        if self.blocker:
            return f"No tiles are seamless: {called(self.blocker)} {self.reason}."
        if not self.halo:
            return f"The field of {target} is too wide for the largest tile that could be tried."
        align, halo = (along_axes(self.network, each) for each in (self.align, self.halo))
        return f"To tile up to {target} without seams, align the tiles to {align} px and add a halo of {halo} px."


@dataclass(frozen=True, eq=False)
class Tiler:
    """A network over a tile that is large enough to show how far the tile's edges reach in."""

    survey: Survey
    resized: Survey | None
    """Over a larger one, if some layer's output size might not follow its input's."""
    is_fixed: bool
    """Whether the network could be read only at its own size."""

    @classmethod
    def of(cls, survey: Survey, budget: Budget) -> Self:
        # Where a map is resized to fit another, the ratio is plain only if the strides before it divide the input.
        names_size = [any(map(_names_a_size, node.layer.axes)) for node in survey.network.nodes]
        after = survey.network.flow(False, lambda i, inputs: names_size[i] or any(inputs))
        before = [i for i, follows in enumerate(after) if not follows]
        aligns = [alignment(survey.stages, before, axis) for axis in (0, 1)]
        fields = [max(each) for each in zip(*_local_fields(survey, budget), strict=True)]
        longest = LONGEST_INPUT if survey.network.line_shaped else LARGEST_SQUARE
        rows, cols = (min(2 * r + 8 * a, longest - 2 * a) // a * a for r, a in zip(fields, aligns, strict=True))
        # Some networks fit together only at sizes that leave the remainder which their own does.
        for more_rows, more_cols in (
            (0, 0),
            (survey.stages[0].size[0] % aligns[0], survey.stages[0].size[1] % aligns[1]),
        ):
            if large := _again(survey, size := (rows + more_rows, cols + more_cols), budget):
                larger = size[0] + aligns[0], size[1] + aligns[1]
                return cls(large, _again(large, larger, budget) if any(names_size) else None, False)
        return cls(survey, None, True)

    def outputs(self) -> list[int]:
        """Every map that the network gives out, and any pool that follows one."""
        network = self.survey.network
        read = {source for node in network.nodes for source in node.inputs}
        return list(dict.fromkeys([*(head.node for head in network.heads), *(set(range(len(network.nodes))) - read)]))

    def whole(self, budget: Budget) -> Tiling:
        tiling = self.up_to(self.outputs(), budget)
        dense = next((node for node in tiling.network.flat if node.layer.sees_all), None)
        if dense and not tiling.blocker:
            return Tiling(tiling.network, tiling.ends, tiling.align, None, dense, REASONS["weights"])
        return tiling

    def up_to(self, ends: Sequence[int], budget: Budget) -> Tiling:
        network, stages = self.survey.network, self.survey.stages
        align = alignment(stages, ends, 0), alignment(stages, ends, 1)
        alike = self.resized and len(self.resized.stages) == len(stages)
        resized = self.resized.stages if self.resized and alike else None
        for i in ancestors(network.nodes, ends):
            if found := obstacle(stages, i, resized):
                return Tiling(network, ends, align, None, network.nodes[i], REASONS[found])
        rows, cols = (cut(network, stages, ends, axis, budget) for axis in (0, 1))
        return Tiling(network, ends, align, (rows, cols) if rows and cols else None)

    def sizes(self, tiling: Tiling) -> list[tuple[Pair, Pair, float]]:
        """Some tiles that work, from the smallest up: each one's size, its core's, and the share of work wasted."""
        if not tiling.cuts:
            return []
        tried, line_shaped = self.survey.stages[0].size, self.survey.network.line_shaped
        margins = [2 * each.halo + side % each.align for each, side in zip(tiling.cuts, tried, strict=True)]
        least = [margin + each.align for margin, each in zip(margins, tiling.cuts, strict=True)]
        start = max(max(least).bit_length(), 7)
        wanted = [tried] if self.is_fixed else [(side, side) for side in (0, *(2**n for n in range(start, start + 4)))]
        found = []
        for sides in wanted:
            rows, cols = (
                each.align * max(1, ceil((side - margin) / each.align))
                for each, margin, side in zip(tiling.cuts, margins, sides, strict=True)
            )
            core = (1, cols) if line_shaped else (rows, cols)
            size = core[0] + margins[0], core[1] + margins[1]
            if size == tried or not self.is_fixed:
                found.append((size, core, 1 - prod(core) / prod(size)))
        return found


def _names_a_size(rule: Axis) -> bool:
    return (isinstance(rule, Resample) and rule.size is not None) or (isinstance(rule, Bins) and rule.count > 1)


def _local_fields(survey: Survey, budget: Budget) -> list[Pair]:
    """Of the layers whose field does not grow with the input."""
    local = local_sizes(survey.network, survey.stages, budget)
    return [
        size
        for size, stage in zip(local, survey.stages, strict=True)
        if stage.size != (1, 1) or not stage.node.layer.sees_all
    ]


def _again(survey: Survey, size: Pair, budget: Budget) -> Survey | None:
    """None unless it is read as far. A listing may take other turns, such as skipping a needless resize."""
    try:
        again = Survey.of(survey.design, (1, size[1]) if survey.network.line_shaped else size, budget)
    except OverBudget:
        raise
    except InputError:
        return None
    is_cut_short = again.reading.stopped and len(again.stages) < len(survey.stages)
    return None if is_cut_short else again
