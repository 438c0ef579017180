"""Somebody who uses a queue while it is being harmed: they try again, and keep note of what they were told."""

import json
import time
from typing import Any

from promises import UNFINISHED, Broken, Evidence, Job, Ticket, unexplained
from rig import JOB, PATIENCE, Rig, tries


class ToldToRepair(Exception):
    pass


class User:
    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.tickets: list[Ticket] = []
        self.victims = 0
        self.expects_trouble = False

    def bear(self, words: tuple[object, ...], complaint: str) -> None:
        if "`gpuq daemon repair`" in complaint:
            raise ToldToRepair(complaint)
        if not self.expects_trouble:
            raise Broken(f"gpuq {' '.join(map(str, words))} failed: {complaint}")

    def insist(self, *words: object) -> str:
        """Repeats a command until it has an answer."""
        for _ in tries(f"gpuq {words[0]} to work"):
            done = self.rig.gpuq(*words)
            if done.returncode == 0 or (words[0] == "wait" and done.stdout) or "already finished" in done.stderr:
                break
            self.bear(words, done.stderr)
        return done.stdout

    def ask(self, *words: object) -> Any:
        return json.loads(self.insist(*words, "--json"))

    def jobs(self) -> list[Job]:
        jobs: list[Job] = self.ask("jobs", "--all")
        if faults := unexplained(jobs):
            raise Broken(faults[0])
        return jobs

    def try_to_submit(self, name: str, *options: str, does: str = "", ends: str | None = "completed",
                      tasks: int = 0, after: Ticket | None = None) -> Ticket:
        """`does` has the words of the job script: "litter", "relay", "fail", or the name of a gate to wait at."""
        ticket = Ticket(f"{name}-{len(self.tickets)}", ends, [str(task) for task in range(tasks)] or [""], after=after)
        self.tickets.append(ticket)
        for gate in set(does.split()) - {"litter", "fail"}:
            self.rig.shut_gate(gate)
        words = ("submit", "--name", ticket.name, "--output=/dev/null", "--time=1h", *options,
                 *([f"--array=0-{tasks - 1}%2"] if tasks else []), *([f"--after={after.id}"] if after else []),
                 JOB, *does.split())
        done = self.rig.gpuq(*words)
        if done.stdout:
            ticket.id = int(done.stdout)
            return ticket
        self.bear(words, done.stderr)
        ticket.refused = "nothing was changed" in done.stderr
        if not ticket.refused:
            ticket.id = next(((job["array"] or job)["id"] for job in self.jobs() if job["name"] == ticket.name), None)
        return ticket

    def submit(self, name: str, *options: str, **wishes: Any) -> Ticket:
        offers = (self.try_to_submit(name, *options, **wishes) for _ in tries(f"{name} to be accepted"))
        return next(ticket for ticket in offers if ticket.id)

    def starts(self, ticket: Ticket) -> list[list[str]]:
        """The ledger's lines: start, run, cards, token, supervisor."""
        return [line for line in self.rig.ledger() if line[0] == "start" and line[1].startswith(ticket.name + ".")]

    def await_start(self, ticket: Ticket, earlier_starts: int = 0) -> None:
        """Or its end, if it was killed before it could say so. Asking also revives a daemon that was killed."""
        for count in tries(f"{ticket.name} to start"):
            if len(self.starts(ticket)) > earlier_starts:
                return
            if count > 8 and self.expects_trouble and ticket.records(self.jobs())[0]["state"] not in UNFINISHED:
                return

    def start(self, name: str, *options: str, **wishes: Any) -> Ticket:
        self.await_start(ticket := self.submit(name, *options, **wishes))
        return ticket

    def wait(self, ticket: Ticket) -> str:
        return str(self.ask("wait", ticket.id)[0]["state"])

    def gather_evidence(self, patience: float = PATIENCE) -> Evidence:
        """Lets every job end, and stops the daemon."""
        self.rig.open_gates()
        self.ask("wait", "--all")
        jobs = self.jobs()
        self.insist("daemon", "stop")
        deadline = time.monotonic() + patience - 1
        for _ in tries("the queue's processes to end"):
            if not (processes := self.rig.census()) or time.monotonic() > deadline:
                break
        return Evidence(self.tickets, self.rig.ledger(), jobs, processes, self.victims)
