"""Timing, and the rows that the benchmarks print."""

from statistics import geometric_mean
from time import perf_counter
from typing import NamedTuple


class Row(NamedTuple):
    work: str
    figure: str
    target: str = ""
    met: bool | None = None

    def __str__(self):
        verdict = {True: "met", False: "MISSED", None: ""}[self.met]
        return f"{self.work:62} {self.figure:34} {self.target:24} {verdict}".rstrip()


def timed(call, *arguments, **keywords):
    """Return the seconds that a call takes, and its result."""
    began = perf_counter()
    result = call(*arguments, **keywords)
    return perf_counter() - began, result


def ratio_row(work, ratios, least_mean, least_each=0):
    """`ratios` has one ratio of total times for each map."""
    mean, worst = geometric_mean(ratios), min(ratios)
    figure = f"{mean:.1f}x" + (f", worst map {worst:.1f}x" if len(ratios) > 1 else "")
    target = f">= {least_mean:g}x" + (f", worst >= {least_each:g}x" if least_each else "")
    return Row(work, figure, target, mean >= least_mean and worst >= least_each)


def print_table(title, heads, lines):
    print(f"\n{title}")
    for name, *cells in [heads, *lines]:
        texts = (f"{cell:.3g}" if isinstance(cell, float) else cell for cell in cells)
        print(f"  {name:24}" + "".join(f"{text:>13}" for text in texts), flush=True)
