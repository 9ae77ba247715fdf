"""One chart: the mean time of a plan, by map and planner."""

import numpy as np
from matplotlib.figure import Figure

_COLOURS = ("#9aa0a6", "#cfd3d7", "#4c9be8", "#0b4f9e")


def draw_chart(times, path):
    """`times` is {map: {planner: ms}}."""
    figure = Figure(figsize=(8, 0.9 * len(times) + 1), layout="constrained")
    axes, places = figure.subplots(), np.arange(len(times))
    for i, (planner, colour) in enumerate(zip(next(iter(times.values())), _COLOURS, strict=True)):
        ms = [by_planner[planner] for by_planner in times.values()]
        bars = axes.barh(places + 0.2 * (i - 1.5), ms, 0.2, label=planner, color=colour)
        axes.bar_label(bars, fmt="%.2f", padding=3, fontsize=8)
    axes.set_yticks(places, times)
    axes.set(xlabel="mean ms for a whole plan (shorter is better)")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=90)
    print(f"Wrote {path}")
