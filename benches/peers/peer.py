"""Runs one peer on one problem: `peer.py PEER FILE SECONDS`.

It prints a line when the clock starts, then the result.
The time covers distances, building models and solving, but not imports or reading files.
"""

import importlib
import json
import sys
import time
from pathlib import Path

import cases
import models
import program

#: What each peer imports, so that it can be loaded before the clock starts.
MODULES = {
    "highs": "highspy",
    "cpsat": "ortools.sat.python.cp_model",
    "spopt": "textbook",
    "export": "exported",
}


def run(peer: str, path: Path, limit: float) -> dict[str, object]:
    module = importlib.import_module(MODULES[peer])
    case = module.read(path) if peer == "export" else cases.read(path)
    print("started", flush=True)
    start, deadline = time.perf_counter(), program.Deadline(limit)
    if peer == "spopt":
        value = module.solve(case, deadline)
    elif peer == "export":
        value = module.solve(case, path, limit)
    else:
        value = models.solve(case, program.highs if peer == "highs" else program.cpsat, deadline)
    deadline.left()
    return {
        "status": "infeasible" if value is None else "optimal",
        "value": value,
        "seconds": time.perf_counter() - start,
    }


def main() -> None:
    peer, path, limit = sys.argv[1], Path(sys.argv[2]), float(sys.argv[3])
    try:
        result = run(peer, path, limit)
    except TimeoutError:
        result = {"status": "timeout", "seconds": limit}
    except cases.UnsupportedError as error:
        result = {"status": "skipped", "note": f"no model for {error}"}
    print(json.dumps(result))


if __name__ == "__main__":
    main()
