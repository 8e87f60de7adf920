"""An audit as one offline page, made of the classifier lesson's figures."""

from collections.abc import Iterator, Mapping, Sequence

from dashboard.frame.markup import Tree, el
from dashboard.frame.page import Page, Placement, Section
from dashboard.lessons.classifier.audited import lesson_for
from dashboard.lessons.lesson import Lesson
from dashboard.pages.article import Article, exhibit_of
from dashboard.publish.documents import saved_page
from dashboard.publish.plan import Plan
from dashboard.publish.store import Store
from dashboard.report import audits as words
from data.trained.audit import Audit

MOST_SKIPPED = 20


def report_page(audits: Sequence[Audit], sides: Sequence[int], names: words.Names, skipped: Mapping[str, str]) -> str:
    title = f"An audit of {' and '.join(audit.name for audit in audits)}"
    states: list[Lesson] = []
    sections: list[Section] = []
    for heading, text, state in _parts(audits, sides, names, skipped):
        placement = Placement(f"{state.shown[0]}-{len(states) + 1}", len(states), state.shown[0])
        before = [el("h2", heading)] if sections else [el("h1", title)]
        sections.append(Section(before, placement, [el("p", each) for each in text if each]))
        states.append(state)
    article = Article(Page("audit", title, "en", sections, list(map(exhibit_of, states))), states)
    stores = [Store(Plan.of(article, i, state)) for i, state in enumerate(states)]
    for store in stores:
        for _ in store.fill():
            pass
    return saved_page(article, [store.frames() for store in stores], {})


def _parts(
    audits: Sequence[Audit], sides: Sequence[int], names: words.Names, skipped: Mapping[str, str]
) -> Iterator[tuple[str, list[Tree], Lesson]]:
    """Each section's heading, its paragraphs, and the state that its figure shows."""
    lessons = [lesson_for(audit, audits, names) for audit in audits]

    def showing(number: int, figure: str) -> Lesson:
        return lessons[number](shown=(figure,))

    stated: list[Tree] = [f"{each.name}: {words.setting(each, side)}" for each, side in zip(audits, sides, strict=True)]
    if skipped:
        listed = ", ".join(list(skipped)[:MOST_SKIPPED]) + (" and more" if len(skipped) > MOST_SKIPPED else "")
        stated.append(f"Skipped, since they could not be read: {listed}.")
    if len(audits) > 1:
        headlines: list[Tree] = [f"{each.name}: {words.headline(each)}" for each in audits]
        meaning = "Each jump stands for its last map. “Off by” is that map's distance from moving exactly."
        yield "", [*headlines, meaning, *stated], showing(0, "versus")
        stated = []
    for number, audit in enumerate(audits):
        of = f" in {audit.name}" if len(audits) > 1 else ""
        if audit.verdicts:
            yield (
                f"The answers{of}",
                [words.headline(audit), "The menu holds the least steady photos.", *stated],
                showing(number, "maps"),
            )
            yield (
                f"Photo by photo{of}",
                ["Consistency is the share of all pairs of a photo's crops that agree."],
                showing(number, "photos"),
            )
            stated = []
        if audit.stages:
            meaning = (
                "The crop moves one pixel right. “Change” compares each map with itself in place, and “off by” with "
                "itself moved by the nearest whole cells. Both are shares of the map's own size, over all photos."
            )
            yield f"Where a shift is lost{of}", [words.where_lost(audit), meaning, *stated], showing(number, "layers")
            spread = "r is all that a unit can see. Its trained weights listen mostly to a smaller square."
            yield f"Effective fields{of}", [spread, *words.caveats(audit)], showing(number, "fields")
            stated = []
