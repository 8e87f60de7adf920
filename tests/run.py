"""Installs what the tests need, into .venv and from the system's packages, and runs them. Arguments go to pytest."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CHROMIUMS = ("chromium", "chromium-browser", "google-chrome")


def find(*names):
    path = os.environ["PATH"] + os.pathsep + "/usr/sbin"
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None)


def main():
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}[test]"], check=True)
    found = {"chromium": find(*CHROMIUMS), "nginx": find("nginx"), "git": find("git")}
    found |= {"ffmpeg": find("ffmpeg"), "poppler-utils": find("pdftoppm")}
    missing = [package for package, path in found.items() if not path]
    if missing and find("apt-get"):
        apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "--yes", *missing], check=True)
    if not find(*CHROMIUMS):
        subprocess.run([PYTHON, "-m", "playwright", "install", "chromium"], check=True)
    return subprocess.run([PYTHON, "-m", "pytest", "-ra", *sys.argv[1:]], cwd=ROOT).returncode


if __name__ == "__main__":
    sys.exit(main())
