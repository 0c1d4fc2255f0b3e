"""Each page's examples run from top to bottom, in a folder that holds only plant.csv.

An example under a comment such as `<!-- needs a cluster -->` is parsed, but not run. So are the
commands that start a server, which the tests of the flows and the service run.
"""

import doctest
import re
import shlex
import tomllib
from itertools import pairwise
from pathlib import Path

import click
import pytest
from markdown_it import MarkdownIt

from causal_tasks.cli.program import causal
from causal_tasks.pipeline.config import read_config
from causal_tasks.pipeline.example import greenhouse_data

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
COMMAND = re.compile(r"^(?:\$ )?(?:\.venv/bin/)?causal ([^|\n]*)", re.MULTILINE)
STARTS_A_SERVER = {"serve", "reports", "run", "demo", "--flow"}

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def run_commands(text, is_run):
    for line in COMMAND.findall(text.replace("\\\n", "")):
        name, *arguments = words = shlex.split(line, comments=True)
        if is_run and STARTS_A_SERVER.isdisjoint(words):
            causal(words, standalone_mode=False)
        else:
            causal.get_command(click.Context(causal), name).make_context(name, arguments)


@every_page
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    greenhouse_data().to_csv("plant.csv", index=False)
    names, tokens = {}, tokens_of(page)
    for before, block in pairwise(tokens):
        text, is_run = block.content, not before.content.startswith("<!-- needs")
        if block.info == "python":
            code = compile(text, f"{page.name}, line {block.map[0]}", "exec")
            if is_run:
                exec(code, names)
        elif block.info == "pycon":
            example = doctest.DocTestParser().get_doctest(
                text, names, page.name, page, block.map[0]
            )
            doctest.DebugRunner(optionflags=doctest.ELLIPSIS).run(example, clear_globs=False)
            names = example.globs
        elif block.info in ("sh", "console"):
            run_commands(text, is_run)
        elif block.info == "toml" and "datasets" in tomllib.loads(text):
            Path("causal.toml").write_text(text)
            assert read_config("causal.toml").datasets


@every_page
def test_the_links_lead_somewhere(page):
    for token in (child for block in tokens_of(page) for child in block.children or []):
        link = token.attrs.get("href") or token.attrs.get("src")
        if link and "://" not in link:
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), link
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
                ]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
