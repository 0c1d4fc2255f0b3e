"""How every command prints: lines, tables, or JSON for programs."""

import json
from collections.abc import Iterable, Sequence

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")


def print_lines(lines: Iterable[str], *, err: bool = False) -> None:
    click.echo("\n".join(map(_printable, lines)), err=err)


def print_table(rows: Sequence[Sequence[object]]) -> None:
    print_lines(aligned(rows))


def print_json(record: object, *, indent: int | None = 1) -> None:
    click.echo(json.dumps(record, indent=indent, default=str))


def aligned(rows: Sequence[Sequence[object]]) -> list[str]:
    """
    >>> aligned([["a", 1], ["bcd", 2]])
    ['a    1', 'bcd  2']
    """
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, map(str, row), widths)).rstrip() for row in rows]


def _printable(line: str) -> str:
    """A control character in a column's name must not reach the terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in line)
