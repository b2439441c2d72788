"""Runs emplace or a peer on one problem, in a process of its own and on one thread."""

import csv
import json
import os
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

#: How long past its limit a peer may run before it is killed.
GRACE_SECONDS = 2


@dataclass
class Run:
    #: `optimal`, `infeasible`, `timeout`, `skipped` or `error`.
    status: str
    value: float | None = None
    seconds: float | None = None
    note: str = ""

    @property
    def proved(self) -> bool:
        return self.status in ("optimal", "infeasible")


def number(text: str) -> float | None:
    return float(text) if text else None


def run_emplace(binary: Path, path: Path, limit: float) -> Run:
    with tempfile.TemporaryDirectory() as out:
        command = [str(binary), "solve", str(path), "--jobs", "1", "--time-limit", str(limit), "--out", out]
        finished = subprocess.run(command, capture_output=True, text=True, check=False)
        results = Path(out, "results.csv")
        if not results.exists():
            return Run("error", note=finished.stderr.strip())
        with results.open(encoding="utf-8-sig", newline="") as file:
            row, *others = csv.DictReader(file)
    if others:
        return Run("skipped", note="a sweep")
    if row["status"] == "error" or row["check"] == "fail":
        return Run("error", number(row["value"]), note=row["message"] or "missed its `expect`")
    if row["status"] in ("feasible", "unknown"):
        return Run("timeout", number(row["value"]), limit)
    return Run(row["status"], number(row["value"]), number(row["seconds"]))


def run_export(binary: Path, path: Path, limit: float) -> Run:
    """Writing the program is not timed."""
    with tempfile.NamedTemporaryFile(suffix=".mps") as file:
        command = [str(binary), "export", str(path), "--format", "mps"]
        finished = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, text=True, check=False)
        if finished.returncode != 0:
            return Run("skipped", note=finished.stderr.strip())
        return run_peer("export", Path(file.name), limit)


def run_peer(peer: str, path: Path, limit: float) -> Run:
    command = [sys.executable, str(Path(__file__).with_name("peer.py")), peer, str(path), str(limit)]
    # OpenBLAS is left to pick the kernels of this processor.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    environment |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    with (
        tempfile.TemporaryFile() as errors,
        # A session of its own, so that the CBC process which spopt starts can be stopped with it.
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=errors, bufsize=0, env=environment, start_new_session=True
        ) as process,
    ):
        try:
            output = process.stdout.readline() if process.stdout else b""
            output += process.communicate(timeout=limit + GRACE_SECONDS)[0]
        except subprocess.TimeoutExpired:
            return Run("timeout", seconds=limit)
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
        if process.returncode == 0:
            return Run(**json.loads(output.splitlines()[-1]))
        errors.seek(0)
        last_words = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        return Run("error", note=last_words or f"exit status {process.returncode}")
