"""One turn of one queue at each measure. Times are in milliseconds."""

import os
import random
import time
from concurrent.futures import ThreadPoolExecutor

from jobs import NO_CARD, Job, Stamp, slots_taken
from processes import output_of, timed
from queues import SLOTS, Queue, plain_environment


def floor(count: int) -> tuple[list[float], list[float]]:
    """What no durable queue can do without: running the script, and one fsync."""
    job, environment = Job(), plain_environment()
    runs, syncs = [], []
    with open("synced", "ab", buffering=0) as file:
        for _ in range(count):
            runs.append(timed([job.script], environment))
            file.write(bytes(512))
            began = time.perf_counter()
            os.fsync(file.fileno())
            syncs.append(1000 * (time.perf_counter() - began))
    return runs, syncs


def starts(queue: Queue, count: int, chance: random.Random) -> list[float]:
    """From calling submit on an idle queue to the job's first instruction."""
    job, delays = Job(), []
    for done in range(count):
        time.sleep(chance.uniform(*queue.pauses))
        called = time.time()
        queue.submit(job.script)
        delays.append(1000 * (job.stamps(done + 1)[-1].start - called))
    return delays


def gaps_between(stamps: list[Stamp]) -> list[float]:
    """Where a queue names no card, the first job to end makes room for the first that waited, and so on."""
    gaps = []
    for card in sorted({stamp.card for stamp in stamps}):
        lane = [stamp for stamp in stamps if stamp.card == card]
        successors = lane[SLOTS if card == NO_CARD else 1:]
        gaps += [1000 * (after.start - end) for end, after in zip(sorted(stamp.end for stamp in lane), successors)]
    return gaps


def hand_overs(queue: Queue, count: int, chance: random.Random) -> list[float]:
    """From a job's last instruction to the first of the next job on its card."""
    job = Job('sleep "$1"')
    with slots_taken(queue):
        for _ in range(SLOTS + count):
            queue.submit(job.script, f"{chance.uniform(*queue.pauses):.3f}")
    return gaps_between(job.stamps(SLOTS + count))


def submit_and_drain(queue: Queue, count: int) -> tuple[list[float], float]:
    """Each submission into a full queue, and then the jobs a second with which it empties."""
    job = Job()
    with slots_taken(queue):
        submissions = [queue.submit(job.script) for _ in range(count)]
        opened = time.time()
    return submissions, count / (max(stamp.end for stamp in job.stamps(count)) - opened)


def fill(queue: Queue, depth: int) -> None:
    """Submits that many separate jobs to a queue whose slots are taken, and checks that it lists them all."""
    with queue.filling(), ThreadPoolExecutor(4) as pool:
        list(pool.map(queue.submit, [Job().script] * depth))
    rows = [row for row in output_of(queue.list_words, queue.environment).splitlines() if row.lstrip()[:1].isdigit()]
    if len(rows) != SLOTS + depth:
        raise SystemExit(f"{queue.name} lists {len(rows)} jobs instead of {SLOTS + depth}")


def listings(queue: Queue, count: int) -> list[float]:
    return [timed(queue.list_words, queue.environment) for _ in range(count)]
