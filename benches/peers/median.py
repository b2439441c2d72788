"""p-median by Benders cuts in HiGHS: first on the relaxation, then on whole numbers."""

import numpy as np
from cases import Case, UnsupportedError
from program import Deadline, Highs, Rows
from scipy.sparse import csr_array, eye_array, hstack
from spaces import TOLERANCE, Floats, Indices

#: Differences below this are the solver's rounding.
NOISE = 1e-6


class Master:
    """A variable for each site, then one for each demand point's distance."""

    def __init__(self, case: Case) -> None:
        self.count, self.weight = case.count, case.weight
        self.distances = case.space.table()
        if not np.isfinite(self.distances).all():
            raise UnsupportedError("`median` with demand that some site cannot reach")
        self.order = np.argsort(self.distances, axis=1)
        self.points, self.sites = self.distances.shape
        self.highs = Highs(
            np.r_[np.zeros(self.sites), self.weight],
            np.r_[np.zeros(self.sites), self.distances.min(axis=1)],
            np.r_[np.ones(self.sites), np.full(self.points, np.inf)],
        )
        limit = np.array([float(self.count)])
        self.highs.add(Rows(csr_array(np.ones((1, self.sites))), limit, limit))
        self.best = self.farthest_first()

    def value(self, chosen: Indices) -> float:
        return float(self.weight @ self.distances[:, chosen].min(axis=1))

    def farthest_first(self) -> Indices:
        """A start that costs next to nothing and spreads the first cuts well."""
        chosen = [int((self.weight @ self.distances).argmin())]
        nearest = self.distances[:, chosen[0]]
        while len(chosen) < self.count:
            chosen.append(next(int(site) for site in self.order[nearest.argmax()] if site not in chosen))
            nearest = np.minimum(nearest, self.distances[:, chosen[-1]])
        return np.array(chosen)

    def solution(self, chosen: Indices) -> Floats:
        return np.r_[np.isin(np.arange(self.sites), chosen), self.distances[:, chosen].min(axis=1)].astype(
            float
        )

    def cut(self, opened: Floats, claimed: Floats) -> bool:
        """Adds a cut for each point whose claimed distance the opened sites do not bear out."""
        everyone = np.arange(self.points)
        last_needed = (opened[self.order].cumsum(axis=1) >= 1 - NOISE).argmax(axis=1)
        reach = self.distances[everyone, self.order[everyone, last_needed]]
        savings = np.maximum(reach[:, None] - self.distances, 0)
        violated = np.flatnonzero(reach - savings @ opened > claimed + NOISE)
        if violated.size:
            factors = hstack(
                [csr_array(savings[violated]), eye_array(self.points, format="csr")[violated]], format="csr"
            )
            self.highs.add(Rows(factors, reach[violated], np.full(len(violated), np.inf)))
        return bool(violated.size)

    def converge(self, deadline: Deadline, *, is_relaxation: bool) -> bool:
        """Solves and cuts until nothing is violated, and tells whether the best placement is proved."""
        is_whole = (self.distances % 1 == 0).all() and (self.weight % 1 == 0).all()
        while True:
            if not is_relaxation:
                start = self.solution(self.best)
                self.highs.model.setSolution(len(start), np.arange(len(start), dtype=np.int32), start)
            values = self.highs.solve(deadline, is_relaxation=is_relaxation)
            if values is None:
                raise RuntimeError("HiGHS found no solution to a program that has one")
            opened, claimed = values[: self.sites], values[self.sites :]
            self.best = min(self.best, np.argsort(-opened)[: self.count], key=self.value)
            value = self.value(self.best)
            if value - self.weight @ claimed <= (0.99 if is_whole else TOLERANCE * value):
                return True
            if not self.cut(opened, claimed):
                return False

    def improve(self) -> None:
        """Makes the best swap of one site for another, for as long as one gains."""
        everyone = np.arange(self.points)
        while self.count > 1:
            ranked = np.argpartition(self.distances[:, self.best], 1, axis=1)[:, :2]
            first, second = (self.distances[everyone, self.best[ranked[:, rank]]][:, None] for rank in (0, 1))
            with_site = np.minimum(self.distances, first)
            clients = csr_array((self.weight, (ranked[:, 0], everyone)), shape=(self.count, self.points))
            change = self.weight @ (with_site - first) + clients @ (
                np.minimum(self.distances, second) - with_site
            )
            if change.min() > -NOISE:
                return
            leaving, entering = np.unravel_index(change.argmin(), change.shape)
            self.best[leaving] = entering

    def fix_by_reduced_cost(self) -> None:
        """Settles the sites that the relaxation shows no better placement can differ in."""
        model = self.highs.model
        prices = np.array(model.getSolution().col_dual)[: self.sites]
        gap = self.value(self.best) - model.getObjectiveValue() + NOISE
        columns = np.arange(self.sites, dtype=np.int32)
        model.changeColsBounds(
            self.sites, columns, (prices < -gap).astype(float), (prices <= gap).astype(float)
        )


def median(case: Case, deadline: Deadline) -> float:
    master = Master(case)
    master.cut(master.solution(master.best)[: master.sites], np.zeros(master.points))
    if not master.converge(deadline, is_relaxation=True):
        master.improve()
        master.fix_by_reduced_cost()
        master.highs.make_whole(master.sites)
        master.converge(deadline, is_relaxation=False)
    return master.value(master.best)
