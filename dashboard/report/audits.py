"""What there is to say about an audit, on the command line and in its report."""

from collections.abc import Sequence
from fractions import Fraction

from core.base import Pair
from core.shift import Motion
from dashboard.report.layers import called
from dashboard.report.words import class_name, count, extent, per_axis, ratio
from data.trained.audit import Audit, Verdict
from data.trained.sweep import PAIRS

Rows = list[list[str]]
"""A table, with its heads first."""
Names = Sequence[str]


def share(value: float) -> str:
    """Only all is 100%.

    >>> share(0.5045), share(0.99996), share(1)
    ('50.4%', '99.9%', '100%')
    """
    return "100%" if value == 1 else f"{min(value, 0.999):.1%}"


def setting(audit: Audit, short_side: int) -> str:
    model = audit.model
    return (
        f"The input is {model.scaling.describe(model.channels)}. Each photo is resized to a short side of "
        f"{short_side} px, and 64 crops of {extent(model.size)}, a pixel apart, are taken from its centre."
    )


def headline(audit: Audit) -> str:
    if audit.consistency is None or not audit.head:
        return "No output of this model holds class scores or a map of them, so it has no consistency."
    photos = count(len(audit.verdicts), "photo")
    if audit.head.is_map:
        return f"Between two crops, {share(audit.consistency)} of the pixels keep their class, over {photos}."
    flips = sum(each.flips or 0 for each in audit.verdicts)
    unsteady = sum(bool(each.flips) for each in audit.verdicts)
    return (
        f"Two crops get the same answer {share(audit.consistency)} of the time. The answer changes in {unsteady} of "
        f"{photos}, and in {flips:,} of {PAIRS * len(audit.verdicts):,} one-pixel steps."
    )


def photo_rows(audit: Audit, names: Names, most: int) -> Rows:
    """The least consistent first."""
    verdicts = sorted(audit.verdicts, key=lambda each: each.consistency)
    flips = [] if audit.head and audit.head.is_map else [f"Flips in {PAIRS}"]
    rows = [
        [each.name, share(each.consistency), *([str(each.flips)] if flips else []), _worst(each, names)]
        for each in verdicts[:most]
    ]
    if len(verdicts) > most:
        rows.append([f"and {len(verdicts) - most:,} steadier", *[""] * (2 + len(flips))])
    return [["Photo", "Consistency", *flips, "Worst pair of crops (down, right)"], *rows]


def _worst(verdict: Verdict, names: Names) -> str:
    def place(crop: Pair) -> str:
        return f"({crop[0]}, {crop[1]})"

    if not verdict.worst_answers:
        return f"{' and '.join(map(place, verdict.worst))} agree on {share(verdict.worst_share or 0)}"
    said = zip(verdict.worst, verdict.worst_answers, strict=True)
    return "; ".join(f"{place(crop)} {class_name(names, best[0][0])} {best[0][1]:.2f}" for crop, best in said)


def _size(value: float | None) -> str:
    return "–" if value is None else ratio(value)


def layer_rows(audit: Audit, nodes: Sequence[int]) -> Rows:
    rows = []
    for i in nodes:
        stage, field = audit.model.stages[i], audit.effective.get(i)
        measured = [_size(audit.change(i)), _size(audit.error(i)), per_axis(stage.r), str(field.side) if field else "–"]
        rows.append([stage.node.name, extent(stage.size), per_axis(stage.jump), *measured])
    return [["Layer", "Map", "Jump", "Change", "Off by", "r", "Effective"], *rows]


def where_lost(audit: Audit) -> str | None:
    """The stage over which the distance from moving exactly grows most. Before any stride, that is only the border."""
    stages, runs = audit.model.stages, [run for run in audit.stages if audit.error(run[-1]) is not None]
    errors = [0, *(audit.error(run[-1]) or 0 for run in runs)]
    if not runs:
        return None
    if not any(errors):
        return "Nothing is lost: every stage's map moves exactly with the picture."
    losing = [at for at, run in enumerate(runs) if not Motion(stages[run[-1]], (0, 1)).survives]
    bordered = [at for at in range(len(runs)) if at not in losing and errors[at + 1]]
    sentences = []
    if losing:
        worst = max(losing, key=lambda at: errors[at + 1] - errors[at])
        first, last = stages[runs[worst][0]], stages[runs[worst][-1]]
        place = f"at {called(last.node)}" if first is last else f"from {called(first.node)} to {called(last.node)}"
        sentences.append(
            f"Most is lost {place}, at jump {per_axis(last.jump)}: there the map's distance from moving exactly goes "
            f"from {ratio(errors[worst])} to {ratio(errors[worst + 1])}."
        )
    if bordered:
        name, error = called(stages[runs[bordered[-1]][-1]].node), ratio(errors[bordered[-1] + 1])
        sentences.append(f"Up to {name} the shift survives, and only the crop's border puts the map off, by {error}.")
    return " ".join(sentences)


def caveats(audit: Audit) -> list[str]:
    found = []
    if audit.stopped:
        lead = "Layers are measured only as far as this one." if audit.model.measurable else "No layer is measured."
        found.append(f"{lead} {audit.stopped}")
    if audit.effective and audit.first:
        found.append(f"Effective fields hold 90% of the centre unit's squared gradient, on {audit.first[0]}.")
    return found


def by_jump(audit: Audit) -> dict[Fraction, int]:
    """The last map at each jump."""
    return {max(audit.model.stages[run[-1]].jump): run[-1] for run in audit.stages}


def _consistency(audit: Audit) -> str:
    if audit.consistency is None:
        return "–"
    return share(audit.consistency) + (" of pixels" if audit.head and audit.head.is_map else "")


def side_by_side(audits: Sequence[Audit]) -> Rows:
    ends = list(map(by_jump, audits))
    rows = [["Consistency", *map(_consistency, audits)]]
    for jump in sorted({jump for each in ends for jump in each}):
        for label, read in (("change", Audit.change), ("off by", Audit.error)):
            cells = [
                _size(read(each, own[jump]) if jump in own else None) for each, own in zip(audits, ends, strict=True)
            ]
            rows.append([f"Jump {jump}, {label}", *cells])
    return [["Measure", *(each.name for each in audits)], *rows]
