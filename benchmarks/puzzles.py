"""IDA* against A* on 15-puzzles. A state is the tiles row by row, and 0 is the gap."""

import tracemalloc
from random import Random

from astar_planner import graph_search
from benchmarks.report import Row, print_table, timed

SOLVED = (*range(1, 16), 0)
MOVES, PUZZLES = 40, 3
_STEPS = [[abs(a // 4 - b // 4) + abs(a % 4 - b % 4) for b in range(16)] for a in range(16)]
_BESIDE = [[place for place in range(16) if steps[place] == 1] for steps in _STEPS]


def slides(tiles):
    gap = tiles.index(0)
    for place in _BESIDE[gap]:
        moved = list(tiles)
        moved[gap], moved[place] = tiles[place], 0
        yield tuple(moved), 1


def steps_from_home(tiles):
    return sum(_STEPS[place][tile - 1] for place, tile in enumerate(tiles) if tile)


def scrambled(seed, moves):
    """A random walk that never takes a move back. The way home may be shorter."""
    random, before, tiles = Random(seed), None, SOLVED
    for _ in range(moves):
        before, tiles = tiles, random.choice([to for to, _ in slides(tiles) if to != before])
    return tiles


def _solved(start, method):
    """Return the result, the seconds, and the most megabytes in use during a second run."""
    seconds, result = timed(graph_search, start, SOLVED, slides, steps_from_home, method=method)
    tracemalloc.start()
    graph_search(start, SOLVED, slides, steps_from_home, method=method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return result, seconds, peak / 1e6


def fifteen_puzzles():
    """The first seeded puzzles whose shortest solution has exactly `MOVES` moves."""
    lines, seed = [], 0
    while len(lines) < PUZZLES:
        start = scrambled(seed := seed + 1, MOVES + 4)
        if graph_search(start, SOLVED, slides, steps_from_home).cost == MOVES:
            (ida, *ida_figures), (_, *astar_figures) = (_solved(start, m) for m in ("ida", "astar"))
            lines.append([f"seed {seed}", ida.cost, ida.expansions, *ida_figures, *astar_figures])
    heads = ["", "IDA* moves", "expansions", "seconds", "MB", "A* seconds", "MB"]
    print_table(f"15-puzzles of {MOVES} moves", heads, lines)
    optimal, most = sum(line[1] == MOVES for line in lines), max(line[4] for line in lines)
    figure, is_met = (
        f"{optimal} of {PUZZLES} optimal, {most:.2f} MB",
        optimal == PUZZLES and most < 1,
    )
    yield Row(f"IDA* on 15-puzzles of {MOVES} moves", figure, "optimal, < 1 MB", is_met)
