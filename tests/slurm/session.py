"""Runs a scenario's commands in one shell, and gives each one's answer."""

import os
import pwd
import re
import signal
import socket
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from transcript import Scenario

HERE = Path(__file__).resolve().parent
HOST = socket.gethostname().split(".")[0]
USER = pwd.getpwuid(os.getuid()).pw_name
PATIENCE_SECONDS = 200
END_MARK = "\x1e"


@dataclass
class Outcome:
    answers: list[list[str]]  # Fewer than the commands if the shell ended early.
    errors: str


def normalise(line: str) -> str:
    """Hides what depends on when, where and by whom a scenario is run. Job ids need no hiding: they start at 1."""
    for pattern, stand_in in (
        (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", "<time>"),
        (r"(?<= ) \d:\d\d(?=  +\d+ )", "<run>"),  # In squeue's own layout, as is the next.
        (re.escape(f" {USER[:8]:>8} ") + r"(?=[ A-Z][A-Z] )", "   <user> "),
        (rf"(?<=CANCELLED by ){os.getuid()}\b", "<uid>"),
        (rf"(?<![^\W_]|<){re.escape(USER)}\({os.getuid()}\)", "<user>(<uid>)"),
        (rf"(?<![^\W_]|<){re.escape(USER)}(?![^\W_])", "<user>"),
        (rf"(?<![^\W_]|<)({re.escape(socket.gethostname())}|{re.escape(HOST)})(?![^\W_])", "<host>"),
        (r"(^|(?<=\s))$", "¶"),  # An editor would strip the blanks before it.
    ):
        line = re.sub(pattern, stand_in, line)
    return line


def base_environment(folder: Path) -> dict[str, str]:
    return {
        "PATH": f"{HERE / 'bin'}:{os.environ['PATH']}",
        "HOME": str(folder),
        "USER": USER,
        "LC_ALL": "C",
        "HOST": HOST,
        "EXAMPLES": str(HERE.parents[1] / "examples"),
        "PYTHONDONTWRITEBYTECODE": "1",
    }


def run(scenario: Scenario, folder: Path, environment: dict[str, str]) -> Outcome:
    work = folder / "work"
    work.mkdir()
    script, out, err = folder / "scenario.sh", folder / "stdout", folder / "stderr"
    script.write_text(
        "set -o pipefail\n" + "".join(f"{each.text}\necho {END_MARK}$?\n" for each in scenario.commands), "utf-8")
    # Files, since a pipe would stay open for as long as anything in the background lives.
    with out.open("wb") as stdout, err.open("wb") as stderr:
        shell = subprocess.Popen(["bash", script], cwd=work, env=environment, stdin=subprocess.DEVNULL,
                                 stdout=stdout, stderr=stderr, start_new_session=True)
    with suppress(subprocess.TimeoutExpired):
        shell.wait(PATIENCE_SECONDS)
    with suppress(ProcessLookupError):
        os.killpg(shell.pid, signal.SIGKILL)
    shell.wait()

    answers = []
    printed = out.read_bytes().decode(errors="replace").replace(str(work), "<dir>").replace("\r", "<CR>")
    for text, status in re.findall(rf"(.*?){END_MARK}(\d+)\n", printed, re.DOTALL):
        *lines, unfinished = text.split("\n")
        lines += [unfinished + "<no newline>"] if unfinished else []
        lines += [f"[exit {status}]"] if status != "0" else []
        answers.append([normalise(line) for line in lines])
    return Outcome(answers, err.read_text("utf-8", "replace"))
