"""The jobs that are sent through the queues. They read the clock themselves, so no queue is taken at its word."""

import os
import shlex
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from processes import await_condition
from queues import SLOTS, Queue

NO_CARD = "-"


class Stamp(NamedTuple):
    start: float
    end: float
    card: str


class Job:
    """A bash script in the working folder, which runs `body` between two readings of the clock and logs them."""

    def __init__(self, body: str = ":") -> None:
        folder = Path(tempfile.mkdtemp(prefix="job-", dir=Path.cwd()))
        self.log, script = folder / "log", folder / "job.sh"
        self.log.touch()
        stamp = f'"$start $EPOCHREALTIME ${{CUDA_VISIBLE_DEVICES:-{NO_CARD}}}"'
        script.write_text(f"#!/bin/bash\nstart=$EPOCHREALTIME\n{body}\necho {stamp} >>{shlex.quote(str(self.log))}\n")
        script.chmod(0o755)
        self.script = str(script)

    def stamps(self, count: int) -> list[Stamp]:
        """Waits until it has run that many times. The earliest start comes first."""
        await_condition(lambda: self.log.read_bytes().count(b"\n") >= count, f"{count} jobs to run")
        rows = map(str.split, self.log.read_text().splitlines())
        return sorted(Stamp(float(start), float(end), card) for start, end, card in rows)


@contextmanager
def slots_taken(queue: Queue) -> Iterator[None]:
    """Fills every slot with a job that reads from a pipe, and so uses no CPU and ends the moment that it is closed."""
    folder = Path(tempfile.mkdtemp(prefix="gate-", dir=Path.cwd()))
    gate, arrivals = folder / "gate", folder / "arrivals"
    os.mkfifo(gate)
    arrivals.touch()
    blocker = Job(f"{{ echo >>{shlex.quote(str(arrivals))}; read -r; }} <{shlex.quote(str(gate))}")
    with open(gate, "r+b", buffering=0):
        for _ in range(SLOTS):
            queue.submit(blocker.script)
        await_condition(lambda: arrivals.stat().st_size == SLOTS, f"{queue.name} to fill its slots")
        yield
