"""The recipes of docs/embedding.md, and the installed command."""

import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import Lens
from tests.run import find
from tests.server import BIN, ROOT, free_port, panel_serve, running


def content_height(frame):
    return frame.content_frame.locator(".shiftlens").evaluate("root => root.scrollHeight")


def test_frames_on_another_origin_follow_their_own_content_only(new_page, site, host, live, documented, tmp_path):
    lessons = host(site).replace("localhost", "127.0.0.1")
    sources = [
        f"{lessons}/{page}&embed=1"
        for page in ("pooling.html?figure=row", "field.html?theme=dark", "equivariance.html?figure=dense&right=3")
    ]
    frames = "".join(
        f'<iframe src="{src}" width=800 height=50 data-shiftlens></iframe>' for src in [*sources, f"{live}?embed=1"]
    )
    claim = '<script>parent.postMessage({shiftlensHeight: 999}, "*")</script>'
    stranger = f"<iframe id=other height=50 srcdoc='{claim}'></iframe>"
    script = documented("docs/embedding.md", "shiftlensHeight")
    (tmp_path / "index.html").write_text(f"<link rel=icon href=data:,>{script}{frames}{stranger}")
    page = new_page(host(tmp_path), viewport={"width": 1700, "height": 1800})
    for frame, text in zip(
        page.locator("[data-shiftlens]").all(), ["[0, 9, 4]", "r = 3", "empty sky", "870 of 900"], strict=True
    ):
        lens = Lens(page, frame.content_frame)
        expect(lens.summary).to_contain_text(text)
        expect(lens.root.locator("[data-figure]")).to_have_count(1)
        expect(lens.menu("Kernel")).to_have_count(int(text == "870 of 900"))
        expect(frame).to_have_css("height", f"{content_height(frame)}px")
    lens.button("Shift right").click()
    expect(lens.summary).to_contain_text("840 of 900")
    expect(page.locator("#other")).to_have_css("height", "50px")


def test_share_gives_the_documented_script(visit, documented):
    (lens := visit("lesson=pooling")).button("Share").click()
    script = lens.page.get_by_role("textbox", name="Optional").input_value()
    assert script == documented("docs/embedding.md", "shiftlensHeight").strip()


def test_a_mkdocs_site_holds_a_lesson(new_page, site, host, documented, tmp_path):
    shutil.copytree(site, tmp_path / "docs/lessons")
    frame = documented("docs/embedding.md", "<iframe").replace('"lessons/', '"../lessons/')
    (tmp_path / "docs/week5.md").write_text(f"# Pooling\n\n{frame}")
    (tmp_path / "mkdocs.yml").write_text("site_name: Course\ntheme: {name: mkdocs, highlightjs: false}\n")
    subprocess.run([BIN / "mkdocs", "build", "--quiet"], cwd=tmp_path, check=True)
    page = new_page(f"{host(tmp_path)}/site/week5/")
    lens = Lens(page, page.frame_locator("iframe"))
    lens.pick("Pooling", "Average")
    expect(lens.summary).to_contain_text("40 of 64")


@pytest.mark.posix
def test_the_live_app_works_under_a_sub_path_behind_nginx(visit, documented, tmp_path):
    nginx = find("nginx")
    assert nginx, "Install nginx to run this test."
    inner, outer = free_port(), free_port()
    location = documented("docs/embedding.md", "proxy_pass").replace("5006", str(inner))
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {scratch}"
        f"server {{ listen 127.0.0.1:{outer}; {location} }} }}"
    )
    serve = (
        documented("docs/embedding.md", "--prefix")
        .replace("5006", str(inner))
        .replace("course.example.edu", f"127.0.0.1:{outer}")
    )
    with (
        running([str(BIN / "shiftlens"), *serve.split()[1:]], inner),
        running([nginx, "-p", str(tmp_path), "-c", "nginx.conf", "-e", "stderr"], outer, "/cnn/") as proxy,
    ):
        lens = visit(f"{proxy.url}?lesson=network&network={'Conv2d(1,1,3,1,1);' * 500}")
        expect(lens.summary).to_contain_text("r = 1001")
        lens.go_to("pooling")
        lens.pick("Pooling", "Average")
        expect(lens.summary).to_contain_text("40 of 64")
        lens.page.close()


@pytest.mark.posix
def test_several_processes_share_a_port(visit):
    port = free_port()
    with running([str(BIN / "shiftlens"), "serve", "--port", str(port), "--processes", "2"], port) as server:
        for right in range(2, 6):
            lens = visit(f"{server.url}?right={right}")
            expect(lens.summary).to_contain_text(f"{900 - 30 * right} of 900")
            lens.page.close()


@pytest.mark.parametrize("fault", ["has not been built", "has changed since"])
def test_a_checkout_without_a_current_bundle_says_what_to_run(new_page, tmp_path, fault):
    for name in ("core", "data", "dashboard"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("node_modules"))
    if "changed" in fault:
        (tmp_path / "dashboard/browser/views/pane.tsx").write_text("")
    else:
        shutil.rmtree(tmp_path / "dashboard/built")
    advice = re.compile(f"{fault}.*Run `pip install .` in {re.escape(str(tmp_path))}")
    export = "import sys; from dashboard.cli import main; sys.exit(main(['export', 'field']))"
    assert advice.search(
        subprocess.run([sys.executable, "-c", export], cwd=tmp_path, capture_output=True, text=True).stderr
    )
    with panel_serve(str(tmp_path / "dashboard")) as server:
        expect((page := new_page(server.url)).get_by_role("alert")).to_contain_text(advice)
        page.close()


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_works_beside_modules_of_the_same_names(visit, tmp_path, origin):
    venv.create(tmp_path / "env")
    python = tmp_path / "env" / BIN.name / Path(sys.executable).name
    pip = [sys.executable, "-m", "pip", "--quiet"]
    source = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
        source = next(tmp_path.glob("*.whl"))
    subprocess.run([*pip, "--python", python, "install", "--no-deps", source], check=True)
    # The dependencies are borrowed. Their folder's own .pth files, which point at the checkout, are not read.
    (next(tmp_path.glob("env/**/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    (work := tmp_path / "work" / "data").mkdir(parents=True)
    for name in ("core.py", "dashboard.py", "data/__init__.py"):
        (work.parent / name).write_text("raise SystemExit('the wrong module')")

    shiftlens, port = str(python.with_name("shiftlens")), free_port()
    subprocess.run([shiftlens, "export", "classifier"], cwd=work.parent, check=True)
    expect(visit((work.parent / "classifier.html").as_uri()).summary).to_contain_text("37 of 112")
    with running([shiftlens, "serve", "--port", str(port)], port, cwd=work.parent):
        for address in (f"http://localhost:{port}/", f"http://127.0.0.1:{port}/dashboard"):
            lens = visit(address)
            lens.button("Shift right").click()
            expect(lens.summary).to_contain_text("840 of 900")
            lens.page.close()
