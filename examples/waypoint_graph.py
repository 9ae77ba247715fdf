"""The shortest route along the lanes of a warehouse."""

from math import dist

from astar_planner import graph_search

PLACES = {
    "dock": (0, 0),
    "charger": (0, 6),
    "aisle 1": (8, 0),
    "aisle 2": (8, 6),
    "packing": (16, 6),
    "gate": (16, -4),
}
LANES = {
    "dock": ["charger", "aisle 1"],
    "charger": ["dock"],
    "aisle 1": ["dock", "aisle 2", "gate"],
    "aisle 2": ["charger", "packing"],
    "packing": ["gate"],
    "gate": ["aisle 1", "packing"],
}
GOAL = "packing"


def neighbours(place):
    for other in LANES[place]:
        yield other, dist(PLACES[place], PLACES[other])


def straight_line(place):
    return dist(PLACES[place], PLACES[GOAL])


route = graph_search("dock", GOAL, neighbours, straight_line)
print(f"{' -> '.join(route.path)}: {route.cost:g} m")
