"""Checks `emplace export`: HiGHS, CBC and GLPK read the files of each problem and reach its `expect`.

Usage: python tests/export_check.py BINARY DIRECTORY...

It needs the programs `cbc` and `glpsol`, which Debian has in coinor-cbc and glpk-utils.
"""

import math
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import highspy
import yaml

#: The solvers keep to rows and whole numbers only this closely.
TOLERANCE = 1e-6

#: The optimum, `infeasible`, or what went wrong.
Answer = float | str


def highs(program: Path) -> Answer:
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("mip_rel_gap", 0.0)
    if solver.readModel(str(program)) == highspy.HighsStatus.kError:
        return "unreadable"
    solver.run()
    if solver.getModelStatus() == highspy.HighsModelStatus.kOptimal:
        return float(solver.getObjectiveValue())
    return str(solver.modelStatusToString(solver.getModelStatus())).lower()


def run_solver(command: list[str | Path], solution: Path) -> str:
    """The solution that the command writes, or else what it prints."""
    solution.unlink(missing_ok=True)
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    return solution.read_text() if solution.exists() else f"status {ran.returncode}: {ran.stdout[-300:]}"


def cbc(program: Path) -> Answer:
    solution = program.with_suffix(".cbc")
    text = run_solver(["cbc", program, "solve", "solution", solution], solution)
    if found := re.match(r"Optimal - objective value (\S+)", text):
        return float(found[1])
    return "infeasible" if re.match("Infeasible|Integer infeasible", text) else text[:400]


def glpk(program: Path) -> Answer:
    solution = program.with_suffix(".glpk")
    kind = "--lp" if program.suffix == ".lp" else "--freemps"
    text = run_solver(["glpsol", kind, program, "--write", solution], solution)
    if found := re.search(r"^s mip \d+ \d+ ([on]) (\S+)", text, re.MULTILINE):
        return float(found[2]) if found[1] == "o" else "infeasible"
    return text[:400]


#: Each form of export, with the solvers that must read it.
FORMS: list[tuple[list[str], list[Callable[[Path], Answer]]]] = [
    (["lp"], [highs, cbc, glpk]),
    (["mps"], [highs]),
    (["mps", "--minimise"], [highs, cbc, glpk]),
]


def agrees(found: Answer, expected: Answer) -> bool:
    if isinstance(found, str) or isinstance(expected, str):
        return found == expected
    # Relative closeness alone would let a large whole number be out by one.
    return math.isclose(found, expected, rel_tol=TOLERANCE, abs_tol=TOLERANCE) and abs(found - expected) < 0.5


def export(binary: str, path: Path, form: list[str], folder: Path) -> Path:
    program = folder / f"program.{form[0]}"
    exported = subprocess.run([binary, "export", path, "--format", *form], capture_output=True, check=False)
    if exported.returncode != 0:
        sys.exit(exported.stderr.decode())
    program.write_bytes(exported.stdout)
    return program


def optimum_for(value: float, first_line: str) -> float:
    """The program's optimum that gives the problem this value, by what its first comment says."""
    if found := re.search(r"is (\S+) \+ ln\((\S+) \+ .* / (\S+)\) / (\S+)\.$", first_line):
        scale, least, size, aversion = map(float, found.groups())
        return (math.exp(aversion * (value - scale)) - least) / (1 - least) * size
    return -value if "Its value is minus" in first_line else value


def failures_of(binary: str, path: Path, expect: str, folder: Path) -> Iterator[str]:
    for form, solvers in FORMS:
        program = export(binary, path, form, folder)
        first_line = program.read_text().partition("\n")[0]
        expected: Answer = expect if expect == "infeasible" else optimum_for(float(expect), first_line)
        for solver in solvers:
            if not agrees(found := solver(program), expected):
                yield f"{path} as {' '.join(form)}: expected {expected}, but {solver.__name__} found {found}"


def failures_with_many_sites(binary: str, folder: Path) -> Iterator[str]:
    """Each site has a comment, and a reader may not cope with so many."""
    path = folder / "wide.yaml"
    path.write_text(f"objective: contain\nplace: 1\ngrid: |\n  V{'.' * 120_000}\n")
    for form in (["lp"], ["mps", "--minimise"]):
        command = ["cbc", str(export(binary, path, form, folder)), "quit"]
        ran = subprocess.run(command, capture_output=True, text=True, check=False)
        if ran.returncode != 0 or "errors on input" in ran.stdout:
            yield f"cbc cannot read 120,000 sites as {form[0]}: status {ran.returncode}"


def expected_value(path: Path) -> str:
    """Of a pair, the first: a program leaves `then` out."""
    expect = yaml.safe_load(path.read_bytes()).get("expect")
    return str(expect[0] if isinstance(expect, list) else expect)


def main() -> int:
    binary, *directories = sys.argv[1:]
    paths = sorted(path for directory in directories for path in Path(directory).rglob("*.y*ml"))
    expects = {path: expected_value(path) for path in paths}
    # No program has an infinite optimum.
    expects = {path: expect for path, expect in expects.items() if expect not in ("None", "inf")}
    failures = [] if expects else ["no problem with an `expect` was found"]
    with tempfile.TemporaryDirectory() as folder:
        failures += failures_with_many_sites(binary, Path(folder))
        for path, expect in expects.items():
            failures += failures_of(binary, path, expect, Path(folder))
    print("\n".join(failures) or f"HiGHS, CBC and GLPK reach `expect` on {len(expects)} problems.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
