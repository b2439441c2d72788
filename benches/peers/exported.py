"""HiGHS on the integer program that `emplace export` writes, for problems that have no model here."""

import math
import re
from pathlib import Path

import highspy


def read(path: Path) -> highspy.Highs:
    solver = highspy.Highs()
    for option, setting in {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0}.items():
        solver.setOptionValue(option, setting)
    solver.readModel(str(path))
    return solver


def solve(solver: highspy.Highs, path: Path, seconds: float) -> float | None:
    solver.setOptionValue("time_limit", seconds)
    solver.run()
    if solver.getModelStatus() == highspy.HighsModelStatus.kInfeasible:
        return None
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        raise TimeoutError
    with path.open(encoding="utf-8") as file:
        return value_of(solver.getObjectiveValue(), file.readline())


def value_of(optimum: float, first_line: str) -> float:
    """Under `equity` the first comment says how the value follows from the optimum."""
    if found := re.search(r"is (\S+) \+ ln\((\S+) \+ .* / (\S+)\) / (\S+)\.$", first_line):
        scale, least, size, aversion = map(float, found.groups())
        return scale + math.log(least + (1 - least) * optimum / size) / aversion
    # HiGHS gives a whole optimum with rounding errors.
    return round(optimum) if abs(optimum - round(optimum)) < 1e-4 else optimum
