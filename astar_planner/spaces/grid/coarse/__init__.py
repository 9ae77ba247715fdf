"""A lower bound on the cost from the robot, from a search on a coarse copy of the map.

This is hierarchical A* (Holte et al., 1996). Each tile of cells takes the least weight in it, a
search runs over the tiles' corners, and the costs of the corners are interpolated in between.
"""
