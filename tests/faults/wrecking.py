"""Damages the database under running and waiting jobs, and then does what gpuq says."""

import os
import re
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from random import Random

from patient_user import ToldToRepair, User
from promises import Broken

PAGE = 4096


def overwrite(file: Path, place: int, data: bytes) -> None:
    with file.open("r+b") as opened:
        opened.seek(place)
        opened.write(data)


def spoil_pages(file: Path, random: Random, contents: Callable[[int], bytes]) -> None:
    for page in random.sample(range(file.stat().st_size // PAGE), random.randint(1, 3)):
        overwrite(file, page * PAGE, contents(PAGE))


def change_a_letter(file: Path, random: Random) -> None:
    """In the script, or in a record. SQLite cannot notice that."""
    word = random.choice([rb"(?<=>>)ledger", rb"(?<=/dev/)null"])
    overwrite(file, random.choice(list(re.finditer(word, file.read_bytes()))).start(), b"X")


Wreck = Callable[[Path, Random], object]
ANY_FILE: dict[str, Wreck] = {
    "deleted": lambda file, _: file.unlink(),
    "emptied": lambda file, _: os.truncate(file, 0),
    "cut": lambda file, random: os.truncate(file, random.randrange(file.stat().st_size)),
    "header": lambda file, random: overwrite(file, 0, random.randbytes(100)),
    "noise": lambda file, random: spoil_pages(file, random, random.randbytes),
    "zeros": lambda file, random: spoil_pages(file, random, bytes),
}
WRECKS: dict[str, Wreck] = ANY_FILE | {f"log-{name}": wreck for name, wreck in ANY_FILE.items()} | {
    "letter": change_a_letter,
    "backup": lambda file, _: shutil.copy(file.with_name("backup"), file),
}


def daemon_states(wreck: str) -> list[str]:
    """A stopped daemon leaves no log, and only a stopped one's database may be swapped."""
    if wreck == "backup":
        return ["stopped"]
    return ["up", "killed"] if wreck.startswith("log-") else ["up", "killed", "stopped"]


class Wrecking:
    def __init__(self, user: User, random: Random) -> None:
        self.user, self.rig, self.random = user, user.rig, random
        self.database = self.rig.home / "gpuq.db"
        self.log = self.rig.home / "gpuq.db-wal"
        self.was_repaired = False

    def run(self, wreck: str, daemon: str) -> None:
        self.fill_queue()
        if daemon != "up":
            self.end_daemon(daemon)
        WRECKS[wreck](self.log if wreck.startswith("log-") else self.database, self.random)
        self.user.expects_trouble = True
        self.rig.open_gate("leave")

        wrecked = self.contents().get(self.database.name)
        try:
            self.user.jobs()
        except ToldToRepair:
            if daemon != "up" and self.contents().get(self.database.name) != wrecked:
                raise Broken("the damaged database was written to") from None
            self.follow_advice()
        self.bear_with(lambda: self.user.submit("newcomer", "-g4"))
        self.end_daemon(self.random.choice(["killed", "stopped"]))
        self.bear_with(self.user.jobs)
        self.rig.open_gate("stay")
        self.bear_with(lambda: self.user.ask("wait", "--all"))
        self.bear_with(self.user.jobs)
        if not self.was_repaired:
            self.look_for_hidden_damage()

    def fill_queue(self) -> None:
        """Some of it is in the database and some only in the log, where a job that had been held has run."""
        user = self.user
        user.wait(user.submit("old", "-g1", tasks=3))
        late = user.submit("late", "-g1", "--hold")
        user.start("stays", "-g2", does="stay")
        self.end_daemon("stopped")
        shutil.copy(self.database, self.database.with_name("backup"))
        user.insist("release", late.id)
        user.wait(late)
        user.start("leaves", "-g1", does="leave fail", ends="failed")
        stays = user.start("stays", "-g1", does="stay")
        user.submit("waits", "-g4")
        user.submit("depends", "-g1", after=stays)

    def end_daemon(self, how: str) -> None:
        if how == "killed":
            self.rig.kill_daemon()
        else:
            self.user.insist("daemon", "stop")

    def contents(self) -> dict[str, bytes]:
        return {file.name: file.read_bytes() for file in (self.database, self.log) if file.exists()}

    def bear_with(self, action: Callable[[], object]) -> None:
        try:
            action()
        except ToldToRepair:
            self.follow_advice()
            action()

    def follow_advice(self) -> None:
        if self.was_repaired:
            raise Broken("the repaired database is damaged too")
        before = self.contents()
        for words in ("submit", "--", "true"), ("daemon", "start"):
            done = self.rig.gpuq(*words)
            if done.returncode == 0 or "`gpuq daemon repair`" not in done.stderr:
                raise Broken(f"gpuq {words[0]} did not tell of the damage: {done.stderr}")
        self.repair()
        kept = self.rig.home / "damaged-1"
        if not self.was_repaired or any((kept / name).read_bytes() != data for name, data in before.items()):
            raise Broken("the damaged files were not kept as they were")

    def repair(self) -> None:
        done = self.rig.gpuq("daemon", "repair")
        if done.returncode != 0:
            raise Broken(f"the repair failed: {done.stderr}")
        self.was_repaired = "has been rebuilt" in done.stdout
        lost, cancelled = numbers_after("no record left", done.stdout), numbers_after("are lost", done.stdout)
        for ticket in self.user.tickets:
            if ticket.id:
                # An array's tasks have the numbers after its own, since it was alone in the queue.
                numbers = set(range(ticket.id, ticket.id + len(ticket.tasks)))
                ticket.may_be_gone |= bool(numbers & lost)
                ticket.ends = None if numbers & cancelled else ticket.ends
        self.sort_out_held_jobs()

    def sort_out_held_jobs(self) -> None:
        """As a user would, who can see from a job's output whether it has run."""
        jobs = self.user.jobs()
        for ticket in self.user.tickets:
            if not any(job["state"] == "held" for job in ticket.records(jobs)):
                continue
            has_run = bool(self.user.starts(ticket))
            ticket.ends = None if has_run else ticket.ends
            self.user.insist("cancel" if has_run else "release", ticket.id)

    def look_for_hidden_damage(self) -> None:
        """Whatever another SQLite finds, a repair must find too."""
        self.end_daemon("stopped")
        copy = self.rig.folder / "copy"
        copy.mkdir()
        for name, data in self.contents().items():
            (copy / name).write_bytes(data)
        try:
            with closing(sqlite3.connect(copy / self.database.name)) as other:
                is_sound = other.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        except sqlite3.DatabaseError:
            is_sound = False
        self.repair()
        if not is_sound and not self.was_repaired:
            raise Broken("the repair overlooked damage")


def numbers_after(words: str, account: str) -> set[int]:
    found = re.search(f"^Jobs .*{words}: (.*)", account, re.MULTILINE)
    ranges = [part.split("-") for part in found[1].split(",")] if found else []
    return {number for ends in ranges for number in range(int(ends[0]), int(ends[-1]) + 1)}
