"""Solve an 8-puzzle in the fewest moves. A state is the tiles row by row, and 0 is the gap."""

from astar_planner import graph_search

SOLVED = (1, 2, 3, 4, 5, 6, 7, 8, 0)


def steps_between(place, other):
    return abs(place // 3 - other // 3) + abs(place % 3 - other % 3)


def slides(tiles):
    gap = tiles.index(0)
    for place, tile in enumerate(tiles):
        if steps_between(place, gap) == 1:
            moved = list(tiles)
            moved[gap], moved[place] = tile, 0
            yield tuple(moved), 1


def steps_from_home(tiles):
    return sum(steps_between(place, tile - 1) for place, tile in enumerate(tiles) if tile)


if __name__ == "__main__":
    solution = graph_search((8, 6, 7, 2, 5, 4, 3, 0, 1), SOLVED, slides, steps_from_home)
    print(f"{solution.cost} moves, {len(solution.expanded)} expansions")
