"""`discover` in the manner of scikit-learn, and of the package `lingam`."""

from causal_tasks.estimators.general import FCI, PC, CausalDiscovery
from causal_tasks.estimators.linear import DirectLiNGAM, VARLiNGAM

__all__ = ["FCI", "PC", "CausalDiscovery", "DirectLiNGAM", "VARLiNGAM"]
