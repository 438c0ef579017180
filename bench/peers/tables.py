"""Results as Markdown tables that also read well on a terminal."""

from results import FLOOR, RATE, TARGETS, Figure, Ratio, Results

TITLES = {"submit": "Submit", "start": "Start", "hand-over": "Hand-over", RATE: "Jobs a second",
          "tsp": "task-spooler", "slurm-tuned": "Tuned Slurm", "slurm-default": "Default Slurm", FLOOR: "The floor"}


def title(name: str) -> str:
    if name.startswith("list-"):
        return f"Listing {int(name.removeprefix('list-')):,}"
    return TITLES.get(name, name)


def number(value: float) -> str:
    """Three digits, or all that stand before the point."""
    return f"{value:,.{(value < 100) + (value < 10)}f}"


def table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in ruled)


def figure_text(figure: Figure | None, unit: str = " ms") -> str:
    return f"{number(figure.median)}{unit} ({number(figure.low)}-{number(figure.high)})" if figure else ""


def ratio_text(ratio: Ratio | None) -> str:
    if not ratio:
        return ""
    if ratio.speed_up >= 1:
        return f"{number(ratio.speed_up)}x faster ({number(ratio.low)}-{number(ratio.high)})"
    return f"{number(1 / ratio.speed_up)}x slower ({number(1 / ratio.high)}-{number(1 / ratio.low)})"


def target_row(measure: str, peer: str, ratio: Ratio | None) -> list[str]:
    target = TARGETS[measure, peer]
    wanted = f"at least {target:g}x faster" if target >= 1 else f"at most {1 / target:g}x slower"
    verdict = "not measured" if not ratio else "met" if ratio.met else "MISSED"
    return [f"{title(measure)}, beside {title(peer).replace('Tuned', 'tuned')}", wanted, ratio_text(ratio), verdict]


def report(results: Results, queues: list[str]) -> str:
    figures = results.figures()
    floor = figures.pop(FLOOR)
    ratios = {(ratio.measure, ratio.peer): ratio for ratio in results.ratios()}
    peers = [name for name in [*queues, FLOOR] if any(peer == name for _, peer in ratios)]

    parts = [table([["Median (rounds)", *map(title, queues)]] + [
        [title(measure), *(figure_text(row.get(name), "" if measure == RATE else " ms") for name in queues)]
        for measure, row in figures.items()])]
    parts.append(f"The floor is {figure_text(floor['both'])}: {number(floor['run'].median)} ms to run the script "
                 f"directly, and {number(floor['fsync'].median)} ms for one fsync.")
    if peers:
        parts.append(table([["gpuq beside", *map(title, peers)]] + [
            [title(measure), *(ratio_text(ratios.get((measure, peer))) for peer in peers)] for measure in figures]))
    targets = [target_row(measure, peer, ratios.get((measure, peer))) for measure, peer in TARGETS if peer in peers]
    if targets:
        parts.append(table([["Target", "Wanted", "Measured", "Verdict"], *targets]))
    return "\n\n".join(parts)
