"""spopt's own models, solved by CBC as its documentation does."""

import numpy as np
import pulp
from cases import Case, UnsupportedError
from program import Deadline
from spopt import locate


def solve(case: Case, deadline: Deadline) -> float | None:
    space, is_cover = case.space, case.objective.endswith("cover")
    if case.objective in ("capture", "contain"):
        raise UnsupportedError(f"`{case.objective}`")
    if np.isfinite(case.capacity).any() or (case.radius is not None and not is_cover):
        raise UnsupportedError("capacities, or a `radius` outside the covers")
    distances = space.between(space.sites, space.sites) if case.objective == "disperse" else space.table()
    if not is_cover and not np.isfinite(distances).all():
        raise UnsupportedError("pairs with no path")
    match case.objective:
        case "spread":
            model = locate.PCenter.from_cost_matrix(distances, p_facilities=case.count)
        case "median":
            model = locate.PMedian.from_cost_matrix(distances, case.weight, p_facilities=case.count)
        case "max-cover":
            model = locate.MCLP.from_cost_matrix(distances, case.weight, case.radius, p_facilities=case.count)
        case "disperse":
            model = locate.PDispersion.from_cost_matrix(distances, p_facilities=case.count)
        case _ if case.place is None and (case.cost == 1).all():
            model = locate.LSCP.from_cost_matrix(distances, case.radius)
        case _:
            raise UnsupportedError("`set-cover` with costs or `place`")
    model.problem.solve(pulp.PULP_CBC_CMD(msg=False, gapRel=0, timeLimit=deadline.left()))
    deadline.left()
    if model.problem.status == pulp.LpStatusInfeasible:
        return None
    if model.problem.sol_status != pulp.LpSolutionOptimal:
        raise TimeoutError
    return float(model.problem.objective.value())
