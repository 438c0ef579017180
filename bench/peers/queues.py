"""The queues that are compared. Each is private, lives in a folder, and runs four jobs at once."""

import os
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from processes import Environment, await_condition, output_of, timed

SLOTS = 4
CLUSTER = Path(__file__).resolve().parents[2] / "tests/slurm/cluster"
SBATCH_OPTIONS = ["--gres=gpu:1", "-o", os.devnull]
# With an epilog, even an empty one, Slurm gives out what a job frees without waiting for its next tick.
SLURM_TUNING = ["SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1", "Epilog=/bin/true"]


def plain_environment() -> Environment:
    """The caller's, as queues copy it for each job, less whatever would steer a queue or lead to another one."""
    steering = ("GPUQ_", "TS_", "SLURM_", "SBATCH_", "SQUEUE_", "SINFO_", "CUDA_", "BASH_ENV")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(steering)}
    return kept | {"PATH": os.defpath, "LC_ALL": "C"}


def installed(program: str) -> str:
    """Looks only among the system's programs, since the sbatch on PATH may be gpuq's."""
    return shutil.which(program, path=f"{os.defpath}:/usr/sbin") or ""


class Queue(ABC):
    name: str
    submit_words: list[str]
    list_words: list[str]
    environment: Environment

    # The range of the random idle times, in seconds. It must cover a scheduler's tick, so as not to lock onto it.
    pauses = (0.1, 0.3)
    # A slow queue gets only this share of the jobs, and takes part in only every so many rounds.
    share = 1.0
    stride = 1

    def submit(self, *command: str) -> float:
        return timed([*self.submit_words, *command], self.environment)

    @abstractmethod
    def obstacle(self) -> str | None:
        """Why it cannot run here."""

    @abstractmethod
    def start(self, folder: Path) -> None: ...

    @abstractmethod
    def settle(self) -> None:
        """Waits until it has finished with its jobs, so that it does not disturb the next queue's turn."""

    @abstractmethod
    def stop(self) -> None: ...

    @contextmanager
    def filling(self) -> Iterator[None]:
        """Surrounds the building of a backlog, which is not timed."""
        yield


class Gpuq(Queue):
    name = "gpuq"

    def __init__(self, program: Path, as_slurm: bool) -> None:
        self.program = str(program)
        submit = ["sbatch", *SBATCH_OPTIONS] if as_slurm else ["submit", "--gpus", "1", "-o", os.devnull]
        self.submit_words = [self.program, *submit]
        self.list_words = [self.program, "squeue" if as_slurm else "jobs"]

    def obstacle(self) -> str | None:
        return None

    def start(self, folder: Path) -> None:
        self.environment = plain_environment() | {"GPUQ_HOME": str(folder), "GPUQ_MACHINE": "demo",
                                                  "GPUQ_BACKEND": "local"}
        output_of([self.program, "daemon", "start"], self.environment)

    def settle(self) -> None:
        output_of([self.program, "wait", "--all"], self.environment)

    def stop(self) -> None:
        for words in (["drain"], ["cancel", "--all", "--wait"], ["daemon", "stop"]):
            subprocess.run([self.program, *words], env=self.environment, capture_output=True)


class TaskSpooler(Queue):
    name = "tsp"

    def __init__(self) -> None:
        self.program = shutil.which("tsp") or ""
        self.submit_words = [self.program, "-n", "-B"]  # No output file, and an error instead of a hang if it is full.
        self.list_words = [self.program, "-l"]

    def obstacle(self) -> str | None:
        return None if self.program else "it is not installed; run 'scripts/install-packages bench'"

    def start(self, folder: Path) -> None:
        folder.mkdir()
        self.environment = plain_environment() | {"TS_SOCKET": str(folder / "socket"), "TMPDIR": str(folder)}
        timed([self.program, "-S", str(SLOTS)], self.environment)

    def settle(self) -> None:
        await_condition(lambda: f"[run=0/{SLOTS}]" in output_of(self.list_words, self.environment), "tsp's jobs")
        output_of([self.program, "-C"], self.environment)

    def stop(self) -> None:
        subprocess.run([self.program, "-K"], env=self.environment, capture_output=True)


class Slurm(Queue):
    pauses = (0.2, 1.2)

    def __init__(self, tuned: bool) -> None:
        self.name = "slurm-tuned" if tuned else "slurm-default"
        self.share, self.stride = (0.5, 1) if tuned else (0.08, 3)
        self.settings = SLURM_TUNING if tuned else []
        self.submit_words = [installed("sbatch"), *SBATCH_OPTIONS]
        self.list_words = [installed("squeue")]

    def obstacle(self) -> str | None:
        if os.geteuid() != 0:
            return "a real Slurm needs root"
        if not all(map(installed, ("slurmctld", "slurmd", "sbatch", "munged", "slurmdbd", "mariadbd"))):
            return "it is not installed; run 'scripts/install-packages slurm'"
        return None

    def start(self, folder: Path) -> None:
        self.folder = folder
        self.environment = plain_environment() | {"SLURM_CONF": str(folder / "slurm.conf")}
        settings = [f"--set={line}" for line in self.settings]
        output_of([str(CLUSTER), "start", "--one-node", "--default-scheduling", *settings, str(folder)],
                  self.environment)

    def settle(self) -> None:
        await_condition(lambda: not output_of([*self.list_words, "--noheader"], self.environment), "Slurm's jobs")

    def stop(self) -> None:
        subprocess.run([CLUSTER, "stop", self.folder], env=self.environment)

    @contextmanager
    def filling(self) -> Iterator[None]:
        """Or the scheduler would sort the whole backlog again after each submission."""
        update = [installed("scontrol"), "update", "PartitionName=gpu-main"]
        output_of([*update, "State=DOWN"], self.environment)
        yield
        output_of([*update, "State=UP"], self.environment)
