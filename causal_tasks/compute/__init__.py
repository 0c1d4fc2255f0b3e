"""Share arrays once, map batches in order, and report progress: on threads or on a cluster."""

from causal_tasks.compute.connect import connect
from causal_tasks.compute.deadline import Deadline, OutOfTime, until
from causal_tasks.compute.progress import Progress, TerminalProgress, duration
from causal_tasks.compute.runner import Runner, cut

__all__ = [
    "Deadline",
    "OutOfTime",
    "Progress",
    "Runner",
    "TerminalProgress",
    "connect",
    "cut",
    "duration",
    "until",
]
