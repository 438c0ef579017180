"""A user of a real Slurm, with a private gpuq that hands jobs to it."""

import argparse
import os
import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[2]
Value = TypeVar("Value")


def parser_for(about: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=about, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--gpuq", type=Path, default=ROOT / "build/bin/gpuq", help="the program to test")
    return parser


def awaited(find: Callable[[], Value | None], what: str) -> Value:
    deadline = time.monotonic() + 120
    while not (value := find()):
        if time.monotonic() > deadline:
            raise SystemExit(f"gave up waiting for {what}")
        time.sleep(0.05)
    return value


def expect(found: object, wanted: object, what: str) -> None:
    if found != wanted:
        raise SystemExit(f"{what}: found {found!r}, not {wanted!r}")
    print(f"ok: {what}")


class User:
    def __init__(self, gpuq: Path, folder: Path, slurm_conf: str | None) -> None:
        if not slurm_conf:
            raise SystemExit("run this under 'tests/slurm/cluster run --'")
        self.gpuq = str(gpuq.resolve())
        self.folder = folder
        self.environment = {"PATH": "/usr/bin:/bin", "HOME": str(folder), "SLURM_CONF": slurm_conf,
                            "GPUQ_HOME": f"{folder}/gpuq", "GPUQ_BACKEND": "slurm", "GPUQ_MACHINE": "demo"}
        self.environment |= {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}

    def attempt(self, *words: str, text: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(words, input=text, cwd=self.folder, env=self.environment, capture_output=True, text=True)

    def run(self, *words: str, text: str = "") -> str:
        done = self.attempt(*words, text=text)
        if done.returncode != 0:
            raise SystemExit(f"{' '.join(words)} failed: {done.stderr}")
        return done.stdout

    def sbatch(self, *options: str) -> str:
        """Gives the number of a job that runs until it is cancelled."""
        return self.run("sbatch", "--parsable", "--output=/dev/null", *options, "--wrap=exec sleep infinity").strip()

    def allocation(self, *options: str) -> str | None:
        """Quicker than a batch job, since nothing is started."""
        granted = re.search(r"Granted job allocation (\d+)", self.attempt("salloc", "--no-shell", *options).stderr)
        return granted[1] if granted else None

    def once_considered(self, job: str) -> str:
        """Gives its record when it runs, or Slurm has found no room for it."""
        def record() -> str | None:
            text = self.run("scontrol", "--details", "show", "job", job)
            return text if "JobState=RUNNING" in text or "Reason=Resources" in text else None

        return awaited(record, f"Slurm to consider job {job}")

    def cancel(self, *jobs: str) -> None:
        if jobs:
            self.run("scancel", *jobs)
            awaited(lambda: not self.attempt("squeue", "-h", "-j", ",".join(jobs)).stdout, "jobs to end")
