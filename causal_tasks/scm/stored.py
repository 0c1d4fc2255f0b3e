"""Models as JSON."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from causal_tasks.errors import InputError
from causal_tasks.notes import Note
from causal_tasks.results.stored import decode_notes
from causal_tasks.scm.expression import Expression
from causal_tasks.scm.formula import NOISE, Formula
from causal_tasks.scm.mechanisms import Additive, Constant, Logistic, Mechanism, Shifted, Tabular
from causal_tasks.scm.noise import Discrete, Empirical, Normal, Uniform, require_probabilities
from causal_tasks.scm.terms import Basis
from causal_tasks.scm.variable import Variable
from causal_tasks.store.files import read_text
from causal_tasks.store.location import failing_as, open_directory

FORMAT = "causal-tasks model"
VERSION = 1
MOST_BYTES = 256 * 2**20

_NOISES = {"normal": Normal, "uniform": Uniform, "empirical": Empirical, "discrete": Discrete}


def write(path: Path, mechanisms: list[Mechanism], notes: tuple[Note, ...]) -> None:
    variables = [
        {**asdict(one.variable), "parents": [parent.name for parent in one.parents], **_encode(one)}
        for one in mechanisms
    ]
    record = {"format": FORMAT, "version": VERSION, "variables": variables}
    text = json.dumps(record | {"notes": list(map(asdict, notes))}, default=lambda x: x.tolist())
    with failing_as(InputError, f"Cannot write {path}"):
        open_directory(path.parent).replace(path.name, text.encode())


def read(path: Path) -> tuple[dict[str, Mechanism], tuple[Note, ...]]:
    try:
        text = read_text(str(path), MOST_BYTES)
    except InputError as error:
        raise InputError(f"Cannot read the model {path}: {error}") from None
    try:
        record = json.loads(text)
        if (record["format"], record["version"]) != (FORMAT, VERSION):
            raise InputError(
                f"{path} has format version {record['version']!r}, and this release reads "
                f"version {VERSION}. Upgrade causal-tasks, or fit the model again."
            )
        variables = {
            entry["name"]: Variable(
                entry["name"], tuple(entry["states"] or ()) or None, tuple(entry["blanks"])
            )
            for entry in record["variables"]
        }
        mechanisms = {entry["name"]: _decode(entry, variables) for entry in record["variables"]}
        notes = decode_notes(record["notes"])
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        raise InputError(
            f"{path} is not a saved model, or is damaged. To fit one to data, give a graph."
        ) from None
    return mechanisms, notes


def _encode(mechanism: Mechanism) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if isinstance(mechanism, Additive | Formula):
        kind = next(name for name, form in _NOISES.items() if isinstance(mechanism.noise, form))
        fields["noise"] = {"kind": kind, **asdict(mechanism.noise)}
    match mechanism:
        case Tabular():
            return {"kind": "table", "cells": mechanism.cells, "guessed": mechanism.guessed}
        case Additive() | Logistic():
            terms = [list(map(asdict, term)) for term in mechanism.terms]
            kind = "additive" if fields else "logistic"
            return {"kind": kind, "terms": terms, "weights": mechanism.weights, **fields}
        case Formula(text=str()):
            return {"kind": "expression", "text": mechanism.text, **fields}
        case Constant():
            return {"kind": "constant", "value": mechanism.value}
        case Shifted():
            return {"kind": "shifted", "by": mechanism.by, "base": _encode(mechanism.base)}
    raise InputError(
        f"{mechanism.variable.name!r} is a Python function, which cannot be saved. "
        "Write it as an expression or a table."
    )


def _decode(entry: dict[str, Any], variables: Mapping[str, Variable]) -> Mechanism:
    variable = variables[entry["name"]]
    parents = tuple(variables[name] for name in entry["parents"])
    noise: Any = None
    if "noise" in entry:
        fields = {k: tuple(v) if isinstance(v, list) else v for k, v in entry["noise"].items()}
        noise = _NOISES[str(fields.pop("kind"))](**fields)
    match entry["kind"]:
        case "table":
            shape = [len(member.states or ()) for member in (*parents, variable)]
            cells = np.array(entry["cells"], float).reshape(shape)
            require_probabilities(cells, repr(variable.name))
            return Tabular(variable, parents, cells, tuple(entry["guessed"]))
        case "additive" | "logistic":
            terms = tuple(
                tuple(Basis(b["parent"], b["states"], tuple(b["knots"])) for b in term)
                for term in entry["terms"]
            )
            if not {basis.parent for term in terms for basis in term} <= set(entry["parents"]):
                raise ValueError
            width = 1 + sum(prod(basis.width for basis in term) for term in terms)
            weights = np.array(entry["weights"], float)
            if variable.states:
                return Logistic(
                    variable, parents, terms, weights.reshape(width, len(variable.states))
                )
            return Additive(variable, parents, terms, weights.reshape(width), noise)
        case "expression":
            expression = Expression(entry["text"])
            if not set(expression.names) <= {NOISE, *entry["parents"]}:
                raise ValueError
            return Formula(variable, parents, expression, noise, entry["text"])
        case "constant":
            return Constant(variable, (), float(entry["value"]))
        case "shifted":
            return Shifted(
                variable, parents, _decode(entry | entry["base"], variables), entry["by"]
            )
    raise ValueError
