"""From the cells of a grid path to smooth, evenly spaced poses."""
