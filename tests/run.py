"""Installs what the tests need, into .venv and from the system's packages, and runs them. Arguments go to pytest."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONDA = ROOT / ".venv/conda"
CHROMIUMS = ("chromium", "chromium-browser", "google-chrome")
DEBIAN = {
    "chromium": CHROMIUMS,
    "ffmpeg": ["ffmpeg"],
    "firefox-esr": ["firefox-esr", "firefox"],
    "git": ["git"],
    "nginx": ["nginx"],
    "poppler-utils": ["pdftoppm"],
    "webkit2gtk-driver": ["WebKitWebDriver"],
    "xauth": ["xauth"],
    "xvfb": ["xvfb-run"],
}
"""By package: the names that its program may have."""


def find(*names):
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin", str(CONDA / "bin")])
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None)


def main():
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}[test]"], check=True)
    missing = [package for package, names in DEBIAN.items() if not find(*names)]
    if missing and find("apt-get"):
        apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "--yes", *missing], check=True)
    if not find("geckodriver") and find("micromamba"):  # Debian has none
        subprocess.run(["micromamba", "create", "--yes", "-p", CONDA, "-c", "conda-forge", "geckodriver"], check=True)
    if not find(*CHROMIUMS):
        subprocess.run([PYTHON, "-m", "playwright", "install", "chromium"], check=True)
    environment = os.environ | {"PYTHONUTF8": "1"}  # the tests' own files hold × and −, which Windows' default lacks
    return subprocess.run([PYTHON, "-m", "pytest", "-ra", *sys.argv[1:]], cwd=ROOT, env=environment).returncode


if __name__ == "__main__":
    sys.exit(main())
