"""Whether a body of any shape can move among the cells, at any heading.

Here and in `spaces.lattice`, a pose is a column and a row in fractions of a cell, and a yaw from
the direction of the rows. Lengths are in cells.
"""
