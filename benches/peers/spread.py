"""p-center: the radius is bisected over set-cover decisions on only the demand points that were missed."""

import numpy as np
from cases import Case
from program import Deadline, Program, Solver
from spaces import Flags, Floats, Indices, Space


class Watched:
    """The demand points that the decisions look at, each with its distance from every site."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.rows: Floats = np.empty((0, len(space.sites)))

    def add(self, points: Indices) -> None:
        self.rows = np.vstack([self.rows, self.space.to_points(points)])


def spread(case: Case, solver: Solver, deadline: Deadline) -> float | None:
    watched = Watched(case.space)
    best = farthest_first(watched, case.count)
    refuted = -1.0
    while True:
        # The optimum for the watched points is one of their distances, and bounds the true one.
        rows = watched.rows
        radii = np.unique(rows[(rows > refuted) & (rows < best) & (rows >= rows.min(axis=1).max())])
        if not radii.size:
            return best if np.isfinite(best) else None
        radius = float(radii[(len(radii) - 1) // 2])
        while best > radius:
            chosen = cover(watched.rows <= radius, case.count, solver, deadline)
            if chosen is None:
                refuted = radius
                break
            distances, labels = case.space.nearest(chosen)
            best = min(best, float(distances.max()))
            if best > radius:
                watched.add(farthest_of_each(distances, labels, radius))


def farthest_first(watched: Watched, count: int) -> float:
    """Opens the site nearest the worst-served point, `count` times, and gives the radius reached."""
    space = watched.space
    distances = np.full(len(space.demand), np.inf)
    rows = []
    for _ in range(count):
        rows.append(space.to_points(np.array([distances.argmax()])))
        distances = np.minimum(distances, space.nearest(rows[-1].argmin(axis=1))[0])
    watched.rows = np.vstack(rows)
    watched.add(np.array([distances.argmax()]))
    return float(distances.max())


def farthest_of_each(distances: Floats, labels: Indices, radius: float) -> Indices:
    """For each chosen site, the farthest of its points, if that is beyond `radius`."""
    missed = np.flatnonzero(distances > radius)
    missed = missed[np.argsort(-distances[missed])]
    return np.asarray(missed[np.unique(labels[missed], return_index=True)[1]])


def cover(reaches: Flags, count: int, solver: Solver, deadline: Deadline) -> Indices | None:
    """At most `count` columns that between them have a flag in every row."""
    if not reaches.any(axis=1).all():
        return None
    sites = undominated(reaches)
    program = Program(np.zeros(len(sites)))
    program.add(reaches[:, sites], lower=1)
    program.choose(min(count, len(sites)), among=len(sites))
    values = solver(program, deadline)
    return None if values is None else sites[values > 0]


def undominated(reaches: Flags) -> Indices:
    """One of each distinct column that no other contains."""
    block_size = 512
    packed = np.ascontiguousarray(np.packbits(reaches, axis=0).T)
    distinct = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True)[1]
    distinct = distinct[np.argsort(-reaches[:, distinct].sum(axis=0))]
    kept = distinct[:0]
    for start in range(0, len(distinct), block_size):
        block = distinct[start : start + block_size]
        columns = reaches[:, block].astype(np.float32)
        shared = columns.T @ reaches[:, np.r_[kept, block]].astype(np.float32)
        # Every column contains itself.
        kept = np.r_[kept, block[(shared == columns.sum(axis=0)[:, None]).sum(axis=1) == 1]]
    return np.asarray(kept)
