"""The grid: a disc that steps between neighbouring cells and turns on the spot."""
