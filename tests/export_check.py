"""Checks `emplace export`: HiGHS reads the LP and MPS file of each problem and reaches its `expect`.

Usage: python tests/export_check.py BINARY DIRECTORY...
"""

import math
import subprocess
import sys
import tempfile
from pathlib import Path

import highspy
import yaml

FORMATS = ("lp", "mps")
#: HiGHS keeps to rows and whole numbers only this closely.
TOLERANCE = 1e-6


def answer(program: Path) -> float | str:
    """The optimum, `infeasible`, or what went wrong."""
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("mip_rel_gap", 0.0)
    if highs.readModel(str(program)) == highspy.HighsStatus.kError:
        return "unreadable"
    highs.run()
    if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal:
        return float(highs.getObjectiveValue())
    return str(highs.modelStatusToString(highs.getModelStatus())).lower()


def failure(binary: str, path: Path, program: Path, expected: str) -> str | None:
    command = [binary, "export", str(path), "--format", program.suffix.lstrip(".")]
    exported = subprocess.run(command, capture_output=True, check=False)
    if exported.returncode != 0:
        return exported.stderr.decode().strip()
    program.write_bytes(exported.stdout)
    found = answer(program)
    if isinstance(found, float) and expected != "infeasible":
        # Relative closeness alone would let a large whole number be out by one.
        agrees = (
            math.isclose(found, float(expected), rel_tol=TOLERANCE, abs_tol=TOLERANCE)
            and abs(found - float(expected)) < 0.5
        )
    else:
        agrees = found == expected
    return None if agrees else f"expected {expected}, but HiGHS found {found}"


def main() -> int:
    binary, *directories = sys.argv[1:]
    failures, checked = [], 0
    with tempfile.TemporaryDirectory() as folder:
        for path in sorted(path for directory in directories for path in Path(directory).rglob("*.y*ml")):
            expected = str(yaml.safe_load(path.read_bytes()).get("expect"))
            # No program has an infinite optimum.
            if expected in ("None", "inf"):
                continue
            checked += 1
            for name in FORMATS:
                if cause := failure(binary, path, Path(folder, f"program.{name}"), expected):
                    failures.append(f"{path} as {name}: {cause}")
    if not checked:
        failures.append("no problem with an `expect` was found")
    print("\n".join(failures) or f"HiGHS reaches `expect` on {checked} problems, as LP and as MPS.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
