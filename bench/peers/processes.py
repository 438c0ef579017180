"""Starting, timing and waiting for commands, and ending whatever they leave behind."""

import ctypes
import os
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

Environment = dict[str, str]

PR_SET_CHILD_SUBREAPER = 36
PATIENCE_SECONDS = 180
INTERRUPTIONS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
QUIET = [(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0), (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]


def timed(words: list[str], environment: Environment) -> float:
    """A command's whole run, in milliseconds. The subprocess module would add more time of its own."""
    began = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(words[0], words, environment, file_actions=QUIET), 0)
    taken = time.perf_counter() - began
    if status != 0:
        raise SystemExit(f"{shlex.join(words)} failed")
    return 1000 * taken


def output_of(words: list[str], environment: Environment) -> str:
    done = subprocess.run(words, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{shlex.join(words)} failed: {done.stderr}{done.stdout}")
    return done.stdout


def await_condition(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"gave up waiting for {what}")
        time.sleep(0.02)


def ignore_interruptions() -> None:
    for number in INTERRUPTIONS:
        signal.signal(number, signal.SIG_IGN)


def interrupt_once(*_: object) -> None:
    ignore_interruptions()
    raise KeyboardInterrupt


@contextmanager
def leaving_no_process() -> Iterator[None]:
    """Daemons and jobs that leave their parents become this process's children, so none can be missed at the end."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for number in INTERRUPTIONS:
        signal.signal(number, interrupt_once)
    try:
        yield
    finally:
        ignore_interruptions()
        while children := [int(pid) for file in Path("/proc/self/task").glob("*/children")
                           for pid in file.read_text().split()]:
            for pid in children:
                os.kill(pid, signal.SIGKILL)
            for pid in children:
                os.waitpid(pid, 0)
