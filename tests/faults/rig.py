"""One trial's private queue, with the shim, a fake driver and the files in which its jobs give evidence."""

import fcntl
import os
import secrets
import select
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import small_disk
from promises import Broken
from trap import Trap

JOB = Path(__file__).resolve().parent / "job"
PATIENCE = 90  # Seconds. Only a failure takes that long.


def tries(what: str) -> Iterator[int]:
    """Counts, with ever longer pauses, for as long as there is hope."""
    deadline = time.monotonic() + PATIENCE
    for count in range(1_000_000):
        yield count
        if time.monotonic() > deadline:
            break
        time.sleep(min(0.004 * 1.5 ** min(count, 20), 0.5))
    raise Broken(f"gave up waiting for {what}")


def until(what: str, condition: Callable[[], object]) -> None:
    next(count for count in tries(what) if condition())


class Rig:
    def __init__(self, build: Path, fake_driver: bool, cgroups: bool, scratch: bool) -> None:
        self.program = build / "bin/gpuq"
        self.folder = Path(tempfile.mkdtemp(prefix="gpuq-faults-"))
        self.home = self.folder / "home"
        self.home.mkdir(0o700)
        self._settings = f"kill_wait = '1s'\nbind = false\nfences = []\nlease_folder = '{self.folder}/leases'\n"
        self._settings += f"scratch = ['{self.folder}/scratch']\n" if scratch else ""
        self.configure()
        (self.folder / "ledger").touch()
        self.token = secrets.token_hex(8)
        self.trap = Trap(self.folder / "controls", self.token)
        self.trap.controls.hides_cgroups = not cgroups
        self.environment = {
            "PATH": os.environ["PATH"], "HOME": str(self.folder), "GPUQ_HOME": str(self.home), "GPUQ_BACKEND": "local",
            "LD_PRELOAD": str(build / "tests/faults/libshim.so"),
            "FAULT_CONTROLS": str(self.folder / "controls"), "FAULT_LAB": self.token,
        }
        self.driver = self.folder / "libnvidia-ml.so.1"
        self.real_driver = build / "tests/fake_nvml" / self.driver.name
        if fake_driver:
            self.driver.symlink_to(self.real_driver)
            self.tell_driver("")
            self.environment |= {"LD_LIBRARY_PATH": str(self.folder), "FAKE_NVML": str(self.folder / "facts"),
                                 "HWLOC_SYNTHETIC": "pack:1 [numa(memory=274877906944)] core:16 pu:1"}
        else:
            self.environment["GPUQ_MACHINE"] = "demo"
        self._gates: dict[str, BinaryIO] = {}
        self.shut_gate("never")

    def configure(self) -> None:
        (self.home / "gpuq.toml").write_text(self._settings)

    def tell_driver(self, fact: str) -> None:
        """It has four cards in linked pairs, and this fact of tests/fake_nvml."""
        cards = (f"card {at} GPU-{self.token}-{at} {at} {16 + at}\np2p {at} {at ^ 1}\n" for at in range(4))
        (self.folder / "facts.new").write_text("".join(cards) + fact + "\n")
        (self.folder / "facts.new").replace(self.folder / "facts")

    def gpuq(self, *words: object, program: Path | None = None) -> "subprocess.CompletedProcess[str]":
        try:
            return subprocess.run([program or self.program, *map(str, words)], env=self.environment, cwd=self.folder,
                                  stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace",
                                  timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            raise Broken(f"gpuq {' '.join(map(str, words))} never returned") from None

    def shut_gate(self, name: str) -> None:
        """Jobs wait for its lock, so if the campaign is killed they all end."""
        if name not in self._gates:
            self._gates[name] = (self.folder / f"gate-{name}").open("wb")
            fcntl.flock(self._gates[name], fcntl.LOCK_EX)

    def open_gate(self, name: str) -> None:
        fcntl.flock(self._gates[name], fcntl.LOCK_UN)

    def open_gates(self) -> None:
        for name in self._gates.keys() - {"never"}:
            self.open_gate(name)

    def ledger(self) -> list[list[str]]:
        return [line.split() for line in (self.folder / "ledger").read_text().split("\n")[:-1]]

    def owns(self, pid: int) -> bool:
        with suppress(OSError), open(f"/proc/{pid}/environ", "rb", buffering=0) as environment:
            return f"FAULT_LAB={self.token}".encode() in environment.readall()
        return False

    def census(self) -> dict[int, str]:
        """Every process that descends from this rig's commands, with its command line."""
        found = {}
        for pid in filter(self.owns, map(int, filter(str.isdigit, os.listdir("/proc")))):
            with suppress(OSError):
                found[pid] = Path(f"/proc/{pid}/cmdline").read_text().replace("\0", " ").strip()
        return found

    def kill(self, pid: int) -> bool:
        """Returns when it is dead. False if it is not this rig's, or not any more."""
        try:
            process = os.pidfd_open(pid)
        except ProcessLookupError:
            return False
        with open(process, "rb", buffering=0), suppress(ProcessLookupError):
            if self.owns(pid):
                signal.pidfd_send_signal(process, signal.SIGKILL)
                return bool(select.select([process], [], [], PATIENCE)[0])
        return False

    def kill_daemon(self) -> None:
        for pid, command in self.census().items():
            if command.startswith("gpuq daemon run"):
                self.kill(pid)

    def dismantle(self, after_failure: bool) -> None:
        with suppress(Exception):
            self.trap.clear()
        self.trap.close()
        if after_failure:
            until("the last process to die", lambda: not [self.kill(pid) for pid in self.census()])
            self._remove_cgroups()
        for gate in self._gates.values():
            gate.close()
        if self.home.is_mount():
            small_disk.unmount(self.home)
        shutil.rmtree(self.folder)

    def _remove_cgroups(self) -> None:
        tokens = {line[3] for line in self.ledger() if line[0] == "start"}
        tokens |= {attempt.name.partition("-")[2] for attempt in self.home.glob("attempts/*")}
        for parent, groups, _ in os.walk("/sys/fs/cgroup"):
            for group in groups:
                if group.startswith("gpuq-job-") and group.rpartition("-")[2] in tokens:
                    with suppress(OSError):
                        os.rmdir(Path(parent, group))
