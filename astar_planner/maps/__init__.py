"""Maps: grids, map files, and the costs that a robot sees in them."""
