"""The layer rules for flows/, which import-linter cannot follow into its mapped folder."""

import ast
from pathlib import Path


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_flows_know_neither_dask_nor_the_command():
    files = (Path(__file__).parents[2] / "flows").rglob("*.py")
    imported = {name for path in files for name in imported_by(path)}
    assert "prefect.Flow" in imported
    assert not [n for n in imported if n.startswith(("dask", "distributed", "causal_tasks.cli"))]
