"""Judges what the jobs did and what gpuq says of them by the five promises of docs/architecture.md."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

Job = dict[str, Any]  # As `gpuq jobs --json` has it.
LINKED_PAIRS = ("0,1", "2,3")
UNFINISHED = ("waiting", "held", "running")


class Broken(Exception):
    """The queue did something wrong."""


@dataclass
class Ticket:
    """What the user knows of one submission."""

    name: str
    ends: str | None  # The state that it should end in, if one can tell.
    tasks: list[str] = field(default_factory=lambda: [""])
    id: int | None = None  # Once it is acknowledged.
    after: "Ticket | None" = None
    refused: bool = False  # With the words that nothing was changed.
    requeues: int = 0
    may_be_gone: bool = False  # It is past its time, or gpuq has owned up to losing it.

    def records(self, jobs: list[Job]) -> list[Job]:
        return [job for job in jobs if (job["array"] or job)["id"] == self.id]


@dataclass
class Evidence:
    tickets: list[Ticket]
    ledger: list[list[str]]  # The words of each line.
    jobs: list[Job]
    processes: dict[int, str]  # Those that are left once the daemon has stopped.
    victims: int  # Supervisors and starters that were killed. Each may cost one job its result.


def cards_held_twice(evidence: Evidence) -> list[str]:
    faults = []
    for at, (event, run, *rest) in enumerate(evidence.ledger):
        if event != "clash":
            continue
        holders = [line[1] for line in evidence.ledger[:at] if line[0] == "start" and rest[0] in line[2].split(",")]
        if holders and ["end", holders[-1]] not in evidence.ledger[at:]:
            faults.append(f"promise 3: {run} got card {rest[0]} while processes of {holders[-1]} were left")
        else:
            faults.append(f"promise 1: {run} got card {rest[0]} while another job ran on it")
    return faults


def lost_or_repeated(evidence: Evidence) -> list[str]:
    starts = Counter(line[1] for line in evidence.ledger if line[0] == "start")
    numbers = Counter(ticket.id for ticket in evidence.tickets if ticket.id)
    faults = [f"number {number} was given twice" for number, count in numbers.items() if count > 1]
    for ticket in evidence.tickets:
        runs = max(starts[f"{ticket.name}.{task}"] for task in ticket.tasks)
        records = ticket.records(evidence.jobs)
        namesakes = [job for job in evidence.jobs if job["name"] == ticket.name]
        if runs > 1 + min(ticket.requeues, sum(job["requeues"] for job in records)):
            faults.append(f"{ticket.name} ran {runs} times")
        if ticket.refused and (runs or namesakes):
            faults.append(f"{ticket.name} was refused, and yet it was queued")
        if len(namesakes) > len(ticket.tasks):
            faults.append(f"{ticket.name} is in the queue twice")
        if ticket.id and not ticket.may_be_gone and len(records) < len(ticket.tasks):
            faults.append(f"{ticket.name} was acknowledged as job {ticket.id}, and is lost")
        faults += [f"{ticket.name} never finished" for job in records if job["state"] in UNFINISHED]
    return [f"promise 2: {fault}" for fault in faults]


def split_pairs(evidence: Evidence) -> list[str]:
    faults = []
    last_cards = {line[1]: line[2] for line in evidence.ledger if line[0] == "start"}
    for job in evidence.jobs:
        cards = last_cards.get(run_of(job), "")
        if cards.count(",") == 1 and cards not in LINKED_PAIRS and not any("link" in told for told in job["notices"]):
            faults.append(f"promise 4: {job['name']} got cards {cards}, and was not told")
    return faults


def unexplained(jobs: list[Job]) -> list[str]:
    """This one holds for a listing at any moment."""
    faults = []
    for job in jobs:
        if job["state"] in ("waiting", "held") and not (job["reason"] or {}).get("explanation"):
            faults.append(f"{job['name']} waits without a reason")
        has_outcome = job["exit_code"] is not None or job["signal"] or job["cause"] or job["state"] == "cancelled"
        if job["state"] not in UNFINISHED and not (job["ended"] and has_outcome):
            faults.append(f"{job['name']} has finished without an outcome")
        if min(job["wait_seconds"] or 0, job["run_seconds"] or 0) < 0:
            faults.append(f"{job['name']} has waited or run for less than no time")
    return [f"promise 5: {fault}" for fault in faults]


def untrue_outcomes(evidence: Evidence) -> list[str]:
    faults = []
    excuses = evidence.victims
    for ticket in evidence.tickets:
        for job in ticket.records(evidence.jobs):
            if job["exit_code"] in (0, 3) and ["end", run_of(job, ticket.name)] not in evidence.ledger:
                faults.append(f"{ticket.name} is said to have run to its end, and did not")
            if ticket.ends in (None, job["state"]) or job["state"] in UNFINISHED:
                continue
            if excuses > 0 and (job["state"] == "interrupted" or job["signal"] == 9):
                excuses -= 1
            else:
                faults.append(f"{ticket.name} should be {ticket.ends}, and is {job['state']}: {job['cause']}")
    return [f"promise 5: {fault}" for fault in faults]


def early_starts(evidence: Evidence) -> list[str]:
    events = [line[:2] for line in evidence.ledger]
    return [f"{ticket.name} started before {ticket.after.name} had ended" for ticket in evidence.tickets
            if ticket.after and (start := ["start", f"{ticket.name}."]) in events
            and ["end", f"{ticket.after.name}."] not in events[:events.index(start)]]


def run_of(job: Job, name: str = "") -> str:
    return f"{name or job['name']}.{job['array']['tasks'] if job['array'] else ''}"


def broken_promises(evidence: Evidence) -> list[str]:
    left = [f"promise 3: process {pid} is left: {command}" for pid, command in evidence.processes.items()]
    return (cards_held_twice(evidence) + lost_or_repeated(evidence) + left + split_pairs(evidence)
            + unexplained(evidence.jobs) + untrue_outcomes(evidence) + early_starts(evidence))
