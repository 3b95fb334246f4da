"""A measured row, and the table of them."""

import platform
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Literal

from benchmarks.bench import CORES

MICROS = "us a post"


@dataclass
class Row:
    """Samples of ours and of a peer's. `figure` says how each round gives what the bar is set on."""

    name: str
    ours: list[float]
    unit: str = MICROS
    peer: str = ""
    theirs: list[float] = field(default_factory=list)
    figure: Literal["ours", "as fast", "the time", "more"] = "ours"
    bar: float | None = None
    aim: float | None = None

    @property
    def value(self) -> float:
        if self.figure == "ours":
            return median(self.ours)
        # The two of a round ran one after the other, and so on the machine in much the same state.
        rounds = zip(self.ours, self.theirs, strict=True)
        if self.figure == "more":
            return median(ours - theirs for ours, theirs in rounds)
        return median(theirs / ours if self.figure == "as fast" else ours / theirs for ours, theirs in rounds)

    @property
    def verdict(self) -> str:
        if self.bar is None or self.aim is None:
            return ""
        if self.value <= 0:  # a difference of two times, lost in their noise
            return "too noisy"
        sign = 1 if self.figure == "as fast" else -1
        reached = [sign * self.value >= sign * target for target in (self.bar, self.aim)]
        return ("**missed**", "bar met", "aim met")[sum(reached)]

    def cells(self) -> list[str]:
        unit = "x" if self.figure in ("as fast", "the time") else " " + self.unit.removesuffix(" a post")
        figure = number(self.value) + unit + ("" if self.figure == "ours" else f" {self.figure}")
        peer = f"{self.peer}: {self.summary(self.theirs)}" if self.theirs else ""
        targets = ["" if target is None else f"{target:g}{unit}" for target in (self.bar, self.aim)]
        return [self.name, figure, self.summary(self.ours), peer, *targets, self.verdict]

    def summary(self, samples: list[float]) -> str:
        spread = f" ({number(min(samples))} to {number(max(samples))})" if len(samples) > 1 else ""
        return f"{number(median(samples))} {self.unit}{spread}"


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def table(rows: list[Row]) -> str:
    heading = ["benchmark", "figure", "tweetnorm", "beside", "bar", "aim", "result"]
    lines = [heading, ["---"] * len(heading), *(row.cells() for row in rows)]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def proc_field(path: str, name: str) -> str:
    lines = (line.partition(":") for line in Path("/proc", path).read_text().splitlines())
    return next((value.strip() for key, _, value in lines if key.strip() == name), "")


def hardware() -> str:
    processor = proc_field("cpuinfo", "model name") or platform.machine()
    memory = int(proc_field("meminfo", "MemTotal").split()[0]) / 2**20
    return f"{processor}, {len(CORES)} cores, {memory:.0f} GB, Linux, Python {platform.python_version()}"
