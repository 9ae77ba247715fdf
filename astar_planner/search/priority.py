"""The order in which one pass of the search expands states, and when that pass stops."""

from math import inf
from typing import NamedTuple

from astar_planner.core.jit import inlined
from astar_planner.search.bucket_queue import INFINITE

_FRACTION_BITS = 10
ONE = 1 << _FRACTION_BITS
"""Keys are integers, so each factor is a fraction over this."""


class Priority(NamedTuple):
    """States are expanded by the key g_factor x g + h_factor x h, the least first."""

    g_factor: int
    """1, or 0 for a greedy search."""
    h_factor: int
    bucket_bits: int
    """The width of a bucket of keys, as a power of 2."""
    stamp: int
    """Marks the states that this pass has closed. If one improves, it waits for the next pass
    (ARA*). With a stamp of 0 it is reopened at once."""
    stop_factor: int
    stop_margin: int
    """The pass is done once no key is below stop_factor x the target's cost + stop_margin."""
    limit: int
    """The pass pauses at this key, beyond which the heuristic needs more work to be of use."""


@inlined
def key_of(priority: Priority, g: int, h: int) -> int:
    return priority.g_factor * g + (priority.h_factor * h >> _FRACTION_BITS)


@inlined
def stop_key(priority: Priority, target_cost: int) -> int:
    return (priority.stop_factor * target_cost >> _FRACTION_BITS) + priority.stop_margin


def proving(bound: float, overestimate: float, bucket_bits: int, limit: int = INFINITE) -> Priority:
    """Plain A*, until it has shown that the path costs at most `bound` times the optimum."""
    stop_factor = ONE if bound == 1 else min(int(ONE / bound) + 1, ONE)
    return Priority(1, int(ONE / overestimate), bucket_bits, 0, stop_factor, int(bound > 1), limit)


def inflated(epsilon: float, slack: int, stamp: int, limit: int) -> Priority:
    """Weighted A* that reopens no state. An infinite `epsilon` is greedy search.

    States leave the queue out of order by up to a bucket's width. ARA*'s bound survives that if
    the width is within `slack`, which is what inflating gains over the cheapest step.
    """
    if epsilon == inf:
        return Priority(0, ONE, 4, stamp, 0, 0, INFINITE)
    limit = min(int(epsilon * limit), INFINITE)
    return Priority(1, int(epsilon * ONE), slack.bit_length() - 2, stamp, ONE, 0, limit)
