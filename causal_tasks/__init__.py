"""Distributed causal discovery: from a table to a causal graph, its evidence and a report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from causal_tasks.abstraction.linear_abstraction import LinearAbstraction as LinearAbstraction
    from causal_tasks.abstraction.linear_abstraction import check_abstraction as check_abstraction
    from causal_tasks.abstraction.sampling import sample_concrete as sample_concrete
    from causal_tasks.errors import InputError as InputError
    from causal_tasks.errors import ServiceError as ServiceError
    from causal_tasks.estimators import FCI as FCI
    from causal_tasks.estimators import PC as PC
    from causal_tasks.estimators import CausalDiscovery as CausalDiscovery
    from causal_tasks.estimators import DirectLiNGAM as DirectLiNGAM
    from causal_tasks.estimators import VARLiNGAM as VARLiNGAM
    from causal_tasks.graph import Edge as Edge
    from causal_tasks.graph import Graph as Graph
    from causal_tasks.graph import compare as compare
    from causal_tasks.inference.do_calculus import rule_applies as rule_applies
    from causal_tasks.inference.effect import effect as effect
    from causal_tasks.inference.effect_result import Effect as Effect
    from causal_tasks.inference.evaluation import evaluate as evaluate
    from causal_tasks.inference.identification import Identification as Identification
    from causal_tasks.inference.identification import identify as identify
    from causal_tasks.notes import Note as Note
    from causal_tasks.pipeline.representing import represent as represent
    from causal_tasks.pipeline.run import discover as discover
    from causal_tasks.representation.result import Representation as Representation
    from causal_tasks.representation.stored import load_representation as load_representation
    from causal_tasks.results import Discovery as Discovery
    from causal_tasks.results import Run as Run
    from causal_tasks.results.graph_export import write_graph as write_graph
    from causal_tasks.results.graph_source import read_graph as read_graph
    from causal_tasks.results.stored import load as load
    from causal_tasks.scm.fitting import fit as fit
    from causal_tasks.scm.model import SCM as SCM

# Names load on first use, so that `causal --help` does not wait for NumPy, pandas and numba.
_HOMES = {
    "CausalDiscovery": "estimators",
    "DirectLiNGAM": "estimators",
    "Discovery": "results",
    "Edge": "graph",
    "Effect": "inference.effect_result",
    "FCI": "estimators",
    "Graph": "graph",
    "Identification": "inference.identification",
    "InputError": "errors",
    "LinearAbstraction": "abstraction.linear_abstraction",
    "Note": "notes",
    "PC": "estimators",
    "Representation": "representation.result",
    "Run": "results",
    "SCM": "scm.model",
    "ServiceError": "errors",
    "VARLiNGAM": "estimators",
    "check_abstraction": "abstraction.linear_abstraction",
    "compare": "graph",
    "discover": "pipeline.run",
    "effect": "inference.effect",
    "evaluate": "inference.evaluation",
    "identify": "inference.identification",
    "fit": "scm.fitting",
    "load": "results.stored",
    "load_representation": "representation.stored",
    "read_graph": "results.graph_source",
    "represent": "pipeline.representing",
    "rule_applies": "inference.do_calculus",
    "sample_concrete": "abstraction.sampling",
    "write_graph": "results.graph_export",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
