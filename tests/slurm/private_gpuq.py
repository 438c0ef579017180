"""A new gpuq for each scenario, on a described machine like the one that real_slurm.py configures."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from session import HERE, base_environment
from transcript import Scenario


@contextmanager
def queue(program: Path, folder: Path, _: Scenario) -> Iterator[dict[str, str]]:
    home = folder / "gpuq"
    home.mkdir(mode=0o700)
    (home / "gpuq.toml").symlink_to(HERE / "gpuq.toml")
    environment = base_environment(folder)
    environment |= {name: os.environ[name] for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS") if name in os.environ}
    environment |= {
        "PATH": f"{program.parents[1] / 'libexec/gpuq'}:{environment['PATH']}",
        "GPUQ_HOME": str(home),
        "GPUQ_MACHINE": str(HERE / "machine.toml"),
    }
    try:
        yield environment
    finally:
        for words in (["cancel", "--all", "--wait"], ["daemon", "stop"]):
            subprocess.run([program, *words], env=environment, capture_output=True, timeout=60)
