"""The table of methods. The settings, the command, the Prefect form and the report all read it.

The method `a-b` is the function `a_b` in `discovery/a_b.py`, which is imported only to run it.
"""

from typing import NamedTuple


class About(NamedTuple):
    """A method's name at the start of a sentence, and clauses that follow "assumes that"."""

    title: str
    assumptions: list[str]


_MEASURED = "no unmeasured variable drives two measured ones"
_ACYCLIC = "there is no feedback"
_PLAIN = (_MEASURED, _ACYCLIC)
_FAITHFUL = "effects do not cancel exactly"
_LINEAR = "effects are linear"
_NON_GAUSSIAN = f"{_LINEAR} with noise that is not Gaussian"
_ONE_VARIANCE = f"{_LINEAR} with noises of one variance in the data's units"
_ADDITIVE = "each variable is a sum of smooth effects and independent noise"
_SMOOTH = "each variable is a smooth function of its causes plus independent noise"
_CURVED = "each variable is a sum of curved effects of its causes, plus noise"
_STEPS = "the rows are equal steps in time"

METHODS = {
    "pc": About("PC", [*_PLAIN, _FAITHFUL]),
    "lingam": About("DirectLiNGAM", [*_PLAIN, _NON_GAUSSIAN]),
    "order": About("The order search", [*_PLAIN, "effects between numbers are linear"]),
    "fci": About("FCI", [_ACYCLIC, _FAITHFUL]),
    "cam": About("CAM", [*_PLAIN, _ADDITIVE]),
    "anm": About("ANM", [*_PLAIN, _SMOOTH]),
    "neural": About("The neural method", [*_PLAIN, _SMOOTH]),
    "continuous": About("Continuous optimisation", [*_PLAIN, _LINEAR]),
    "equal-variance": About("The equal-variance method", [*_PLAIN, _ONE_VARIANCE]),
    "var-lingam": About("VAR-LiNGAM", [_STEPS, _MEASURED, f"{_ACYCLIC} within a step", _LINEAR]),
    "rcd": About("RCD", [_ACYCLIC, _NON_GAUSSIAN]),
    "cam-uv": About("CAM-UV", [_ACYCLIC, _CURVED]),
}
