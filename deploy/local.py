"""Set up .venv from the lock files and run something in it. Needs only Python 3.11+ and pip.

python deploy/local.py demo [OPTIONS]   run the Prefect flow on a generated example
python deploy/local.py test [OPTIONS]   run the tests; the options go to pytest
python deploy/local.py check            run ruff, mypy and import-linter
python deploy/local.py lock [OPTIONS]   refresh the lock files; the options go to uv
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
RUNTIME_LOCK = "deploy/requirements.txt"
DEV_LOCK = "deploy/requirements-dev.txt"


def main():
    if sys.version_info < (3, 11):  # noqa: UP036 - this script runs before anything checks
        sys.exit(f"causal-tasks needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    action, options = sys.argv[1:2], sys.argv[2:]
    if action == ["demo"]:
        install(RUNTIME_LOCK)
        run(PROGRAMS / "causal", "demo", *options, folder=Path.cwd())
    elif action == ["test"]:
        install(DEV_LOCK)
        run(PYTHON, "-m", "pytest", "-n=auto", "--maxprocesses=4", "--dist=loadfile", *options)
    elif action == ["check"]:
        install(DEV_LOCK)
        run(PROGRAMS / "ruff", "check")
        run(PROGRAMS / "ruff", "format", "--check")
        run(PROGRAMS / "mypy")
        run(PROGRAMS / "lint-imports")
    elif action == ["lock"]:
        lock(options)
    else:
        print(__doc__)
        sys.exit(0 if action in ([], ["-h"], ["--help"]) else 2)


def install(lock_file):
    """Make .venv match the lock file, unless a stamp says that it does."""
    stamp = VENV / f"{Path(lock_file).stem}.installed"
    # An editable install holds the project's path, so a moved checkout needs another.
    inputs = [bytes(ROOT), (ROOT / lock_file).read_bytes(), (ROOT / "pyproject.toml").read_bytes()]
    wanted = hashlib.sha256(b"\0".join(inputs)).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {VENV}. The first time takes a few minutes.", flush=True)
    stamp.unlink(missing_ok=True)
    run(sys.executable, "-m", "venv", VENV)
    pip = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "--quiet"]
    run(*pip, "--requirement", lock_file, "--editable", ".")
    stamp.write_text(wanted)


def lock(options):
    """Pin for every system and Python version. The runtime pins are a subset of the others."""
    uv = ["uv", "pip", "compile", "pyproject.toml", "--universal", "--python-version", "3.11"]
    uv += ["--quiet", "--no-annotate", "--custom-compile-command", "python deploy/local.py lock"]
    run(*uv, "--group", "dev", "--output-file", DEV_LOCK, *options)
    run(*uv, "--constraint", DEV_LOCK, "--output-file", RUNTIME_LOCK)


def run(*command, folder=ROOT):
    """Run a program, and end with its status if it fails."""
    try:
        status = subprocess.call([str(part) for part in command], cwd=folder)
    except FileNotFoundError:
        sys.exit(f"{command[0]} is not installed.")
    if status:
        sys.exit(status if status > 0 else 128 - status)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, lambda *_: None)  # the running program hears Ctrl-C too
    main()
