"""Samples become medians, ratios and verdicts."""

import statistics
from collections import defaultdict
from dataclasses import dataclass

RATE = "jobs-per-second"  # The one measure of which more is better.
FLOOR = "floor"
LATENCIES = ("submit", "start", "hand-over")

# How many times as fast as a peer gpuq is meant to be, at least.
TARGETS = {
    ("submit", "tsp"): 1 / 1.5,
    ("hand-over", "tsp"): 1 / 2,
    (RATE, "tsp"): 1 / 2,
    ("submit", "slurm-tuned"): 3,
    ("hand-over", "slurm-tuned"): 10,
    (RATE, "slurm-tuned"): 10,
    ("list-10000", "slurm-tuned"): 5,
}


@dataclass
class Figure:
    """The median of all samples, and the lowest and highest of the rounds' own medians."""
    median: float
    low: float
    high: float
    samples: int


@dataclass
class Ratio:
    """How many times as fast as a peer gpuq is, round by round: the median, the worst and the best."""
    measure: str
    peer: str
    speed_up: float
    low: float
    high: float
    target: float | None
    met: bool | None


class Results:
    def __init__(self) -> None:
        # By measure, by queue and by round.
        self.samples: dict[str, dict[str, dict[int, list[float]]]] = defaultdict(lambda: defaultdict(dict))

    def add(self, measure: str, queue: str, round_number: int, samples: list[float]) -> None:
        self.samples[measure][queue][round_number] = samples

    def figures(self) -> dict[str, dict[str, Figure]]:
        return {measure: {queue: figure_of(rounds) for queue, rounds in queues.items()}
                for measure, queues in self.samples.items()}

    def ratios(self) -> list[Ratio]:
        ratios = []
        for measure, queues in self.samples.items():
            if "gpuq" not in queues:
                continue
            peers = {name: rounds for name, rounds in queues.items() if name != "gpuq"}
            if measure in LATENCIES and FLOOR in self.samples:
                peers[FLOOR] = self.samples[FLOOR]["both"]
            ratios += [ratio_of(measure, name, queues["gpuq"], rounds) for name, rounds in peers.items()]
        return ratios


def figure_of(rounds: dict[int, list[float]]) -> Figure:
    medians = [statistics.median(samples) for samples in rounds.values()]
    pooled = [sample for samples in rounds.values() for sample in samples]
    return Figure(statistics.median(pooled), min(medians), max(medians), len(pooled))


def ratio_of(measure: str, peer: str, ours: dict[int, list[float]], theirs: dict[int, list[float]]) -> Ratio:
    def speed_up(our: float, their: float) -> float:
        return our / their if measure == RATE else their / our

    by_round = [speed_up(statistics.median(ours[number]), statistics.median(theirs[number])) for number in theirs]
    overall = statistics.median(by_round)
    target = TARGETS.get((measure, peer))
    return Ratio(measure, peer, overall, min(by_round), max(by_round), target,
                 None if target is None else overall >= target)
