"""The campaign's side of shim.cpp."""

import ctypes
import mmap
import socket
import struct
from concurrent.futures import Future, ThreadPoolExecutor
from collections.abc import Callable
from pathlib import Path

# A starter is a job's first process, until it execs.
ROLES = ("daemon", "supervisor", "starter", "client")
EVERY_STEP = -1


class Controls(ctypes.Structure):
    _fields_ = [(name, ctypes.c_longlong)
                for name in ("victim", "fatal_step", "clock_shift", "syncs_to_fail", "failures", "hides_cgroups")]
    _fields_.append(("steps", ctypes.c_longlong * len(ROLES)))  # type: ignore[arg-type]


class Trap:
    """Catches a process just before one of its steps: a call that changes something, or waits."""

    def __init__(self, file: Path, address: str) -> None:
        file.write_bytes(bytes(ctypes.sizeof(Controls)))
        with file.open("r+b") as opened:
            self.controls = Controls.from_buffer(mmap.mmap(opened.fileno(), 0))
        self.caught = ""  # The call before which it last caught one.
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind("\0" + address)
        self._listener.listen()
        self._thread = ThreadPoolExecutor(1)
        self._watch: Future[None] | None = None

    def steps(self) -> dict[str, int]:
        return dict(zip(ROLES, self.controls.steps))

    def count_afresh(self) -> None:
        self.controls.steps[:] = [0] * len(ROLES)

    def set(self, role: str, step: int, strike: Callable[[int], None], follow_up: Callable[[], None]) -> None:
        """`strike` gets the process's id while it waits. `follow_up` runs beside it once it has gone on."""
        self.controls.victim = ROLES.index(role)
        self.controls.fatal_step = step
        self._watch = self._thread.submit(self._serve, strike, follow_up)

    def clear(self) -> None:
        """Waits for a follow-up to end, and raises what it raised."""
        self.controls.fatal_step = 0
        if watch := self._watch:
            self._watch = None
            self._listener.shutdown(socket.SHUT_RD)
            watch.result()

    def close(self) -> None:
        self._thread.shutdown()
        self._listener.close()

    def _serve(self, strike: Callable[[int], None], follow_up: Callable[[], None]) -> None:
        while True:
            try:
                line, _ = self._listener.accept()
            except OSError:
                return
            with line:
                self.caught = line.recv(100).decode()
                strike(struct.unpack("3i", line.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0])
            follow_up()
