"""Asking for the effect of t on y, and judging the answer."""

import causal_tasks as ct
from benchmarks.effects import CONFOUNDED


def ask(data, graph=CONFOUNDED, **options):
    return ct.effect(data, graph, **{"treatment": "t", "outcome": "y"} | options)


def holds(found, truth):
    low, high = found.interval
    return abs(found.value - truth) < 0.75 * (high - low) < 0.3 * abs(truth)
