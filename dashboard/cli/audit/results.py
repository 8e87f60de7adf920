"""Printing what `audit` has found."""

from dashboard.cli.output import print_table, printable, say
from dashboard.report import audits as words
from dashboard.report.words import class_name
from data.trained.audit import Audit, Verdict
from data.trained.sweep import PAIRS

MOST_LISTED = 30
"""Photos in the printed table. The JSON has them all."""


def print_text(audits: list[Audit], sides: list[int], names: words.Names) -> None:
    for audit, side in zip(audits, sides, strict=True):
        say(audit.name, words.setting(audit, side))
        print()
        if audit.model.measurable:
            print_table(words.layer_rows(audit, audit.model.measurable))
        if audit.verdicts:
            print_table(words.photo_rows(audit, names, MOST_LISTED))
        say(words.headline(audit), words.where_lost(audit), *words.caveats(audit))
        print()
    if len(audits) > 1:
        print_table(words.side_by_side(audits))


def as_json(audit: Audit, short_side: int, names: words.Names) -> dict[str, object]:
    model = audit.model

    def photo(verdict: Verdict) -> dict[str, object]:
        answers = verdict.worst_answers and [
            {"class": best[0][0], "chance": best[0][1]} for best in verdict.worst_answers
        ]
        return {
            "name": printable(verdict.name),
            "consistency": verdict.consistency,
            "top": verdict.top,
            "flips": verdict.flips,
            "pairs": PAIRS,
            "worst": {"crops": verdict.worst, "answers": answers, "agreement": verdict.worst_share},
        }

    def layer(i: int) -> dict[str, object]:
        stage, field = model.stages[i], audit.effective.get(i)
        return {
            "name": stage.node.name,
            "alias": stage.node.alias,
            "output": stage.size,
            "jump": stage.jump,
            "field_size": stage.r,
            "change": audit.change(i),
            "error": audit.error(i),
            "effective": field and field.side,
        }

    winners = {int(index) for each in audit.verdicts if each.top is not None for index in each.top.flat}
    scaling = model.scaling
    return {
        "model": printable(audit.name),
        "input": {"name": scaling.name, "mean": scaling.mean, "deviation": scaling.deviation, "bgr": scaling.bgr},
        "size": model.size,
        "short_side": short_side,
        "task": audit.head and ("segmentation" if audit.head.is_map else "classification"),
        "consistency": audit.consistency,
        "photos": list(map(photo, audit.verdicts)),
        "labels": {str(index): class_name(names, index) for index in sorted(winners)},
        "layers": list(map(layer, model.measurable)),
        "stages": [model.stages[run[-1]].node.name for run in audit.stages],
        "most_lost": words.where_lost(audit),
        "influence": audit.influence,
        "stopped": audit.stopped,
    }
