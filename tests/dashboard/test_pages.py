"""Teachers' pages in Markdown."""

import re
import shutil
from itertools import permutations
from pathlib import Path

import pytest

from core.base import InputError
from dashboard.cli import main
from dashboard.frame.markup import Element, PageLink, plain, walk
from dashboard.lessons import LESSONS
from dashboard.pages import built_in
from dashboard.pages.reader import read_page
from dashboard.publish.plan import Plan
from data.trained.sweep import FOLDER
from tests.server import ROOT

POOLING = "```shiftlens\nlesson: pooling\n```\n"


@pytest.fixture
def page(tmp_path, monkeypatch):
    (folder := tmp_path / "course").mkdir()
    monkeypatch.chdir(folder)

    def read(text, encoding="utf-8"):
        (folder / "week5.md").write_bytes(text.encode(encoding))
        return read_page(Path("week5.md"))

    return read


def trees_of(article):
    return list(walk(*(tree for each in article.page.sections for tree in (*each.before, *each.after))))


def text_of(article):
    return " ".join(plain(tree) for each in article.page.sections for tree in each.after)


def steps_of(article):
    return [list(placement.steps) for placement in article.page.placements.values()]


def test_the_documented_page_computes_its_numbers_as_its_links_are_taken(page):
    source = re.search(r"````markdown\n(.*?)````", (ROOT / "docs/pages.md").read_text("utf-8"), re.DOTALL)[1]
    article = page(source)
    assert re.search(r"32 of the 64 outputs change.*\s(59|60|61|62) do", text_of(article), re.DOTALL)
    assert (article.page.title, article.page.placements["maps"].controls) == ("Pooling a texture", ["mode", "right"])
    average, further, question = steps_of(article)[0]
    assert (average.changes, further.changes, further.reached["mode"]) == (
        {"mode": "average"},
        {"right": "2"},
        "average",
    )
    assert plain(further.sentence) == " Then move further."
    assert question.question.settings["mode"] == "max"


def test_a_link_drives_the_nearest_figure_above_or_else_the_first(page):
    article = page(f"[a](#right=2)\n\n{POOLING}[b](#mode=Average)\n\n```shiftlens\nlesson: field\n```\n[c](#window=5)")
    assert [[step.changes for step in steps] for steps in steps_of(article)] == [
        [{"right": "2"}, {"mode": "average"}],
        [{"window": "5"}],
    ]
    assert list(article.page.placements) == ["maps", "maps-2"]


def test_a_block_without_a_lesson_shares_the_state_above_and_takes_the_heading_before_it(page):
    article = page(
        f"{POOLING}## Stays\n[a](#right=2)\n\n## Moves\nWords.\n```shiftlens\nfigure: row\n```\n{{{{after}}}}"
    )
    first, second = article.page.sections
    assert (len(article.states), second.placement.exhibit) == (1, 0)
    assert [list(map(plain, each)) for each in (first.after, second.before, second.after)] == [
        ["Stays", "a"],
        ["Moves", "Words."],
        ["[0, 0, 9]"],
    ]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "  \n", 6).replace(": ", ":\t"),
        lambda text: text.replace(": ", " = "),
        lambda text: text.replace(": ", ":\N{NO-BREAK SPACE}"),
        lambda text: text.replace("```shiftlens", "``` {shiftlens}").replace("lesson: pooling", "Lesson: Pooling"),
        lambda text: text.replace("texture", '"texture"  # a comment').replace("mode, right", "[mode, right]"),
        lambda text: text.replace("# ", "#\N{NO-BREAK SPACE}"),
        lambda text: text.replace("```", "~~~"),
        lambda text: text.replace("&", "&amp;"),
    ],
)
def test_a_page_as_people_save_or_type_it_reads_the_same(page, saved):
    text = "```shiftlens\nlesson: pooling\nimage: texture\ncontrols: mode, right\n```\n"
    text += "\n## Next\n[Go](#mode=blur&right=-2) {{changed}}.\n"
    assert page(saved(text)).json == page(text).json


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("# A\n\n```shiftlens\nlesson: pooling\n\nmode: median\n```", 6, "mode cannot be “median”. Choose from max"),
        ("```shiftlens\nlesson: poling\n```", 2, "lesson cannot be “poling”"),
        ("```shiftlens\nlesson: pooling\nstrde: 2\n```", 3, "no setting “strde”"),
        ("```shiftlens\nlesson: pooling\nmode max\n```", 3, "should read like"),
        ("```shiftlens\nlesson: pooling\nmode: max\nmode: blur\n```", 4, "given twice"),
        ("```shiftlens\nlesson: pooling\nfigure: rows\n```", 3, "figure cannot be “rows”"),
        ("```shiftlens\nlesson: pooling\ncontrols: mood\n```", 3, "controls cannot be “mood”"),
        ("```shiftlens\nlesson: pooling\npanes: left\n```", 3, "panes cannot be “left”"),
        ("```shiftlens\nlesson: pooling\nunit: 8,8\n```", 3, "is 8×8"),
        ("```shiftlens\nlesson: pooling\nimage: cat.jpg\n```", 3, "no file cat.jpg"),
        ("```shiftlens\nlesson: network\nnetwork: Conv2d(1, 1, 3, stride=0)\n```", 1, "stride must be"),
        ("```shiftlens\nmode: max\n```", 1, "needs a line such as “lesson: pooling”"),
        (f"{POOLING}\nOne,\ntwo $x$\nand [three](#mode=median).", 7, "mode cannot be"),
        (f"{POOLING}\n- a\n- [b](#play=dance)", 6, "play cannot be “dance”"),
        (f"{POOLING}\n| a |\n|---|\n| b |\n| {{{{chnged}}}} |", 8, "no number “chnged”"),
        (f"{POOLING}\n[a](#average)", 5, "no heading of this page"),
        (f"{POOLING}\n[a](mode=average)", 5, "Write #mode=average"),
        (f"{POOLING}\n[a](?mode=average&right=2)", 5, "Write #mode=average&right=2"),
        ("\n![a](My House.JPG)", 2, "Write each space as %20"),
        ("[a](Week 6.md#top)", 1, "Write each space as %20"),
        (f"<!-- a\n\nb -->\n{POOLING}\n[a](#average)", 8, "no heading of this page"),
        (f"{POOLING}\n[a](#mode = max)", 5, "Write each space as %20"),
        (POOLING + "\n$x = {{chnged}}$", 5, "no number “chnged”"),
        ("```shiftlense\nlesson: pooling\n```", 1, "Did you mean shiftlens"),
        (f"{POOLING}\n[a](#mode=max right=2)", 5, "Write each space as %20"),
        (f"{POOLING}\n```question\nsize: 8\nask: r\n```", 7, "cannot ask “r”"),
        (f"{POOLING}\n```question\nsize: 8\n```", 5, "needs a line such as “ask"),
        ("Text.\n\n[a](#mode=max)", 3, "has no shiftlens block"),
        ("- a\n  ```shiftlens\n  lesson: field\n  ```", 2, "inside a list"),
        ("a\n\nb $\\frac{1$", 3, "braces do not pair"),
        ("a\n$\\frak{1} \\fracc x$", 2, r"\\frak|\\fracc"),
        ("$$\nx^\n$$", 1, "incomplete"),
        ("![a](https://example.org/a.png)", 1, "nothing of other hosts"),
        ("---\ntitle: a\nlang: German please\n---\n", 3, "lang cannot be"),
        (POOLING * 25, 73, "24 figures"),
    ],
)
def test_a_mistake_names_the_file_and_the_line(page, text, line, words):
    with pytest.raises(InputError, match=f"^week5.md, line {line}: .*({words})"):
        page(text)


def test_a_file_that_is_not_utf8_or_not_there_is_named(page, refusal):
    with pytest.raises(InputError, match=r"week5\.md: This file is not UTF-8"):
        page("Größe", "cp1252")
    for command in ("export", "serve"):
        assert "week6.md: There is no such file" in refusal(command, "week6.md")


def test_html_stays_text_and_nothing_can_run_or_ask_for_a_file(page):
    html = "<script>alert(1)</script> <img src=x onerror=alert(1)>"
    article = page(
        f"{html}\n\n[a](javascript:alert(1)) $\\href{{javascript:x}}{{y}} \\style{{background:url(x)}}{{z}}$ $5 or $6"
    )
    elements = [tree for tree in trees_of(article) if isinstance(tree, Element)]
    assert {each.tag for each in elements} == {"h1", "p", "math", "mrow", "mi"}
    assert {name for each in elements for name in each.attributes} == {"display"}
    assert html in text_of(article)
    assert text_of(article).endswith("$5 or $6")


def test_numbers_are_whole_arguments_in_maths_and_a_questions_text_is_markdown(page):
    question = "```question\nask: size\nsize: 8\ntext: Is $n$ **odd**?\n```"
    article = page(f"{POOLING}{question}\n" + r"$\frac{{changed}}{{total}}$ \(x^2\)")
    tags = {tree.tag: tree for tree in trees_of(article) if isinstance(tree, Element)}
    assert (list(map(plain, tags["mfrac"].children)), plain(tags["msup"])) == (["10", "64"], "x2")
    prompt = steps_of(article)[0][0].question.prompt
    assert {"math", "strong"} <= {tree.tag for tree in walk(prompt) if isinstance(tree, Element)}


def test_a_step_carries_the_words_that_lead_up_to_it_and_a_figure_opens_on_words_that_need_no_step(page):
    article = page(POOLING + "One. Two, e.g. this. [Go](#right=2). Three. 四。[再](#right=3)。")
    assert [plain(step.sentence) for step in steps_of(article)[0]] == ["One. Two, e.g. this. Go. Three. 四。", "再。"]
    assert plain(article.page.placements["maps"].opening) == "One. Two, e.g. this."


def test_a_page_brings_its_own_pictures_kernels_and_listings(page, tmp_path):
    shutil.copy(FOLDER / "cat.png", "my cat.png")
    for name, text in {"k.csv": "1,0\n0,-1", "grid.txt": "1 2\n3 4", "net.py": "Conv2d(1, 1, 7)"}.items():
        (tmp_path / "course" / name).write_text(text)
    article = page(
        "```shiftlens\nlesson: equivariance\nimage: my cat.png\nkernel: k.csv\n```\n"
        "{{total}} [a](#image=grid.txt) {{total}}"
        " ![A cat](my%20cat.png)\n```shiftlens\nlesson: network\nnetwork: net.py\n```\n{{r}}"
        "\n```shiftlens\nlesson: network\nnetwork: |\n  MaxPool2d(2)\n\n  MaxPool2d(2)  # twice\n```\n{{r}}"
    )
    assert text_of(article).split() == ["961", "a", "1", "7", "4"]
    assert [label for _, label in article.states[0].setting("image").options][-2:] == ["my cat.png", "grid.txt"]
    assert {path.name for path in article.files} == {"week5.md", "my cat.png", "k.csv", "grid.txt", "net.py"}


@pytest.mark.posix
def test_a_page_reads_nothing_outside_its_folder_and_a_visitors_link_reads_nothing_at_all(page, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("Conv2d(1, 1, 3)")
    (tmp_path / "course/link.txt").symlink_to(secret)
    for name in ("../secret.txt", secret, "link.txt"):
        with pytest.raises(InputError, match="lies outside"):
            page(f"```shiftlens\nlesson: network\nnetwork: {name}\n```")
    shutil.copy(FOLDER / "cat.png", "cat.png")
    assert "image cannot be" in page(POOLING).states[0].copy().apply({"image": "cat.png"})["image"]


def test_a_snapshot_holds_every_state_that_the_links_reach_in_any_order(page):
    links = [{"window": "3"}, {"stride": "1"}, {"size": "8", "fill": "wrap"}, {"window": "4", "right": "9"}]
    cues = " ".join(f"[go](#{'&'.join(map('='.join, link.items()))})" for link in links)
    article = page(f"```shiftlens\nlesson: pooling\ncontrols: mode\n```\n{cues}")
    plan = Plan.of(article, 0, article.states[0])
    held = plan.states + plan.extras
    for order in permutations(links):
        settings = article.states[0].settings | {"mode": "blur"}
        for link in order:
            assert (settings := settings | link) in held


def test_links_that_reach_too_many_states_are_held_in_reading_order(page):
    cues = (f"[go](#{name}{layer}=2)" for name in ("window", "dilation") for layer in range(1, 9))
    article = page(f"```shiftlens\nlesson: depth\n```\n{' '.join(cues)}")
    steps = article.page.placements["maps"].steps
    assert Plan.of(article, 0, article.states[0]).states[1:] == [step.reached for step in steps]


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_copied_lesson_is_the_built_in_page_and_opens_on_the_lessons_defaults(page, command, refusal, lesson):
    command("copy", lesson)
    assert "is there already" in refusal("copy", lesson)
    article = read_page(Path(f"{lesson}.md"))
    assert article.json == built_in(lesson).json
    assert (next(iter(article.page.placements)), article.states[0].settings) == ("maps", LESSONS[lesson]().settings)
    assert all(tree.page in LESSONS for tree in trees_of(article) if isinstance(tree, PageLink))


def test_a_site_holds_the_pages_that_are_named_and_an_export_spares_its_own_files(page, command, refusal, tmp_path):
    page("# Größe <b>\n\nSee [this](field.md).")
    (tmp_path / "course/index.md").write_text("# Home")
    command("export", "--site", "out", "week5.md", "index.md")
    assert {path.name for path in (tmp_path / "course/out").glob("*.html")} == {"index.html", "week5.html"}
    assert "<title>Größe &lt;b&gt;" in (tmp_path / "course/out/week5.html").read_text("utf-8")
    assert "Two pages are called week5" in refusal("export", "--site", "out", "week5.md", "./week5.md")
    assert "week5.md" in refusal("export", "week5.md", "-o", "week5.md")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("One <!-- it is 7 --> two.", "One  two."),
        ("<!-- 7 --> One.", " One."),
        ("One.\n<!-- 7\n\n# 7\n\n```question\n```\n-->\nTwo.", "One. Two."),
        ("> One.\n> <!-- 7\n> 7 -->\n\n- Two. <!-- 7 -->\n  <!-- 7 -->", "One. Two. "),
        ("`<!-- code -->`\n\n```\n<!-- code\n```\n\n    <!-- code", "<!-- code --> <!-- code\n <!-- code\n"),
    ],
)
def test_comments_are_left_out_except_in_code(page, text, shown):
    assert text_of(page(text)) == shown


@pytest.mark.parametrize("text", ["<!-- it is 7", "One <!-- it is\n\n7 -->"])
def test_a_comment_that_would_show_is_refused(page, text):
    with pytest.raises(InputError, match="End “<!-- it is"):
        page(text)


def test_a_path_may_have_windows_slashes_and_a_link_a_query_of_its_own(page):
    Path("img").mkdir()
    shutil.copy(FOLDER / "cat.png", "img")
    text = "```shiftlens\nlesson: pooling\nimage: img/cat.png\n```\n{{changed}} ![a](img/cat.png) [b](?sheet=key)"
    assert page(text.replace("/", "\\")).json.replace("img\\\\", "img/") == page(text).json


def test_a_site_names_what_a_renamed_page_leaves_behind(page, command, refusal, capsys):
    page("# Five")
    Path("home.md").write_text("[five](week5.md) and [ours](pooling.md)")
    command("export", "--site", "site", "week5.md", "home.md")
    Path("week5.md").rename("week6.md")
    Path("site/mine.html").write_text("mine")
    assert main(["export", "--site", "site", "week6.md", "home.md"]) == 0
    stale, dead = capsys.readouterr().err.splitlines()
    assert "off the menu: week5.html." in stale and dead.startswith("home links to week5,")
    assert "takes the folder first" in refusal("export", "--site", "week6.md", "home.md")
    assert "Take off the .txt" in refusal("export", "week6.md.txt")


def test_someone_elses_page_is_kept_aside_each_time_and_ours_is_not(page, command):
    page("# Five")
    for earlier in ("<h1>Mine</h1>", "<h1>Mine too</h1>", None):
        if earlier:
            Path("a.html").write_text(earlier)
        command("export", "week5.md", "-o", "a.html")
    assert "Five" in Path("a.html").read_text("utf-8")
    assert [each.read_text() for each in sorted(Path().glob("*.bak"))] == ["<h1>Mine</h1>", "<h1>Mine too</h1>"]
