"""Reads and writes the files of scenarios, whose format README.md describes."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Command:
    text: str
    place: str
    comments: list[str]
    answer: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    gpuq_answer: list[str] = field(default_factory=list)


@dataclass
class Scenario:
    title: str
    commands: list[Command] = field(default_factory=list)


def read(path: Path) -> list[Scenario]:
    scenarios: list[Scenario] = []
    comments: list[str] = []
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        place = f"{path}:{number}"
        mark, text = line[:2].strip(), line[2:]
        commands = scenarios[-1].commands if scenarios else []
        if not line:
            continue
        if mark == "=":
            scenarios.append(Scenario(text))
        elif mark == "#":
            comments.append(line)
        elif mark == "$" and scenarios:
            commands.append(Command(text, place, comments))
            comments = []
        elif mark == ">" and commands:
            commands[-1].text += "\n" + text
        elif mark == "!" and commands:
            commands[-1].differences = text.split()
        elif mark == "" and commands:
            (commands[-1].gpuq_answer if commands[-1].differences else commands[-1].answer).append(text)
        else:
            raise SystemExit(f"{place}: this line has no place in a scenario; see tests/slurm/README.md")
    return scenarios


def write(path: Path, scenarios: list[Scenario]) -> None:
    lines = []
    for scenario in scenarios:
        lines += ["", f"= {scenario.title}"]
        for command in scenario.commands:
            first, *rest = command.text.split("\n")
            lines += [*command.comments, f"$ {first}", *(f"> {line}".rstrip() for line in rest)]
            lines += [f"  {line}" for line in command.answer]
            if command.differences:
                lines += ["! " + " ".join(command.differences), *(f"  {line}" for line in command.gpuq_answer)]
    path.write_text("\n".join(lines[1:]) + "\n", "utf-8")
