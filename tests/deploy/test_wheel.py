"""The wheel as a user gets it: outside the checkout, beside nothing but what it asks for.

Those packages are linked from this environment, which takes a second where pip takes a minute.
"""

import ast
import shutil
import signal
import subprocess
import sys
import sysconfig
import venv
import zipfile
from importlib.metadata import PathDistribution, distribution
from itertools import chain
from pathlib import Path

import httpx
import pytest
from packaging.requirements import Requirement

import causal_tasks as ct
from causal_tasks.pipeline.example import greenhouse_data
from causal_tasks.store import Store
from tests.service.harness import Api, Program, clean_environment, free_port

ROOT = Path(__file__).parents[2]
PACKAGES = {"causal_tasks": "causal_tasks", "flows": "causal_tasks/flows"}


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """It is built from a copy, since setuptools leaves files behind that would hide a fault."""
    folder = tmp_path_factory.mktemp("wheel")
    leftovers = shutil.ignore_patterns(".*", "*.egg-info", "build", "runs")
    shutil.copytree(ROOT, folder / "source", ignore=leftovers)
    pip("wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, folder / "source")
    return next(folder.glob("*.whl"))


def needed_by(project):
    """The installed packages that pip would bring in for it, with no extra of its own."""
    found, waiting = {}, [(project, "")]
    while waiting:
        package, extra = waiting.pop()
        for wanted in map(Requirement, package.requires or ()):
            if wanted.marker is None or wanted.marker.evaluate({"extra": extra}):
                new = {(wanted.name, each) for each in ("", *wanted.extras)} - found.keys()
                found |= dict.fromkeys(new, distribution(wanted.name))
                waiting += [(found[key], key[1]) for key in new]
    return {package.name: package for package in found.values()}.values()


@pytest.fixture(scope="module")
def programs(wheel):
    home = wheel.parent / "environment"
    venv.create(home, symlinks=True)
    pip("--python", home, "install", "--no-deps", "--no-index", wheel)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
    for package in needed_by(PathDistribution(next(site.glob("*.dist-info")))):
        for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (site / name).exists():
                (site / name).symlink_to(package.locate_file(name))
    return home / "bin"


def test_it_holds_every_source_and_asset_and_nothing_else(wheel):
    expected = {
        f"{package}/{file.relative_to(ROOT / folder)}"
        for folder, package in PACKAGES.items()
        for file in (ROOT / folder).rglob("[!.]*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_even_its_late_imports_are_there(wheel, programs):
    with zipfile.ZipFile(wheel) as archive:
        trees = [ast.parse(archive.read(name)) for name in archive.namelist() if name[-3:] == ".py"]
    modules = set()
    for node in chain.from_iterable(map(ast.walk, trees)):
        if isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.add(node.module)
    wanted = {name.partition(".")[0] for name in modules} - sys.stdlib_module_names
    there = {path.stem for path in programs.parent.glob("lib/*/site-packages/*")}
    assert wanted - there == {"jax", "optax"}  # the extra `neural`


def test_the_command_and_the_service_run_from_it(programs, tmp_path):
    greenhouse_data().to_csv(tmp_path / "plant.csv", index=False)
    (tmp_path / "causal.toml").write_text('[datasets.plant]\npath = "plant.csv"\nmethod = "pc"')
    environment, port = clean_environment(PATH=str(programs), PYTHONPATH=""), free_port()

    def discover(method):
        command = ["causal", "discover", "plant.csv", "--out", "run", "--method", method]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)

    command = ["causal", "serve", "causal.toml", "--workers", "1", "--port", str(port)]
    with Program(command, tmp_path / "serve.log", environment, cwd=tmp_path) as service:
        assert (ended := discover("pc")).returncode == 0, ended.stderr
        advice = f'{programs}/python -m pip install "causal-tasks[neural]"'
        assert advice in discover("neural").stderr.decode()

        service.wait_for(lambda: "Ready" in service.log.read_text())
        api = Api(port, (tmp_path / ".causal" / "password").read_text().strip())
        assert (state := api.ending(api.start("plant")))["type"] == "COMPLETED", state
        reports = service.log.read_text().partition("Reports")[2].split()[0]
        assert "plant" in httpx.get(reports, auth=api.auth, trust_env=False).text
        service.process.send_signal(signal.SIGINT)
        assert service.process.wait(60) == 130
    served = ct.load(Store(tmp_path / "runs").latest("plant").location).found.graph
    assert served.edge_count
    assert served == ct.load(tmp_path / "run").found.graph
