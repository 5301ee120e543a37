"""Catches against interruptions, one point for each guard."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure


def draw(results: dict[str, dict[str, Any]], case_set: str, target: Path) -> None:
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    for name, figures in results.items():
        point = (figures["sessions"]["stops_per_1000"], 100 * figures[case_set]["stopped"])
        axes.scatter(*point, s=70, color="#c2410c" if name == "wince" else "#64748b", zorder=3)
        axes.annotate(name, point, xytext=(8, -3), textcoords="offset points")
    axes.set_xscale("symlog", linthresh=1)
    axes.set(xlim=(0, 1000), ylim=(0, 100), title="Catches against interruptions")
    axes.set(xlabel="Stops per 1,000 real calls", ylabel="Stopped, of the calls that should be (%)")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(target, dpi=130)
