"""The search over position and heading, for robots with a footprint or a turning radius.

It is Hybrid A* (Dolgov et al., 2008) from both ends at once. Only a planner whose settings ask for
headings imports it. Poses and lengths are in cells, as in `collision.body`.
"""
