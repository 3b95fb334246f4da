"""Draws accuracy against speed, from the results of the benchmark `accuracy`. It needs the peers' matplotlib:

.venv/peers/bin/python -m benchmarks.chart benchmarks/results/FILE.json
"""

import argparse
import json
from pathlib import Path
from statistics import geometric_mean

import matplotlib
from matplotlib.figure import Figure

OURS, THEIRS = "#0b62c4", "#555555"
# As its authors published them, on other hardware. A post of LexNorm2015's test set has 15 tokens.
MONOISE_F1, MONOISE_WORDS_A_SECOND, WORDS_A_POST = 86.61, (29, 137), 15


def draw(f1: dict[str, float], speed: dict[str, float], hardware: str) -> Figure:
    figure = Figure(figsize=(7.2, 4.2), layout="constrained")
    axes = figure.subplots()

    def label(text: str, x: float, y: float, colour: str) -> None:
        axes.annotate(text, (x, y), (0, -10), textcoords="offset points", ha="center", va="top", color=colour)

    for name, rate in speed.items():
        colour = OURS if name.startswith("tweetnorm") else THEIRS
        axes.plot(rate, f1[name], "o", color=colour, markersize=8)
        label(f"{name}\nF1 {f1[name]:.1f}, {float(f'{rate:.2g}'):,.0f}/s", rate, f1[name], colour)
    span = [words / WORDS_A_POST for words in MONOISE_WORDS_A_SECOND]
    axes.plot(span, [MONOISE_F1] * 2, "o:", color=THEIRS, markerfacecolor="white", markersize=8)
    text = f"MoNoise\nF1 {MONOISE_F1:.1f}, {span[0]:.0f} to {span[1]:.0f}/s\n(published, not measured)"
    label(text, geometric_mean(span), MONOISE_F1, THEIRS)

    axes.set(xscale="log", xlim=(0.4, 6 * max(speed.values())), ylim=(min(f1.values()) - 12, 95))
    axes.set(xlabel="Posts a second on one core (log scale)", ylabel="F1 on LexNorm2015")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#eeeeee")
    figure.supxlabel(f"Filled points are measured: {hardware}", fontsize=8, color=THEIRS)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", type=Path)
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "docs/accuracy-speed.svg")
    arguments = parser.parse_args()
    try:
        results = json.loads(arguments.results.read_bytes())
        rows = results["benchmarks"]["accuracy"]
    except OSError, ValueError, KeyError:
        parser.error(f"{arguments.results} holds no results of `python -m benchmarks accuracy`.")
    f1 = {row["name"]: row["value"] for row in rows if row["unit"] == "F1"}
    speed = {row["name"]: row["value"] for row in rows if row["unit"] != "F1"}
    matplotlib.rcParams["svg.hashsalt"] = "tweetnorm"  # the same results give the same file
    draw(f1, speed, results["hardware"]).savefig(arguments.output, metadata={"Date": None})


if __name__ == "__main__":
    main()
