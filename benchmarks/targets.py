"""Every stated target, measured again: `python -m benchmarks.targets [MODULE...]`.

It needs the peers and the public data sets. Each part has a process of its own, and one that fails
does not stop the others.
"""

import subprocess
import sys

from benchmarks.harness import arguments

PARTS = {
    "discovery": "pc lingam cores command public",
    "abstraction": "paired paper unaided hard largest",
    "order": "order networks families real",
    "continuous": "continuous equal-variance",
    "nonlinear": "cam accuracy large tuebingen",
    "neural": "accuracy",
    "hidden_causes": "fci kernel errors",
    "effects": "accuracy coverage-linear coverage-curved coverage-three coverage-dose speed",
    "models": "counterfactuals alarm",
    "identification": "speed",
    "representation": "sensors kinks scenes",
    "reading": "numeric mixed",
    "cluster": "rows workers namespaces estimate",
    "batches": "orchestration changes",
}

if __name__ == "__main__":
    modules, seed = arguments(PARTS)
    failed = []
    for module in modules:
        print(f"\n# {module}", flush=True)
        for part in PARTS[module].split():
            command = [sys.executable, "-m", f"benchmarks.{module}", part, "--seed", str(seed)]
            if subprocess.run(command).returncode:
                failed.append(f"{module} {part}")
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")
