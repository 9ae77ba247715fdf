"""Questions that take more than one start and one goal, or that ask why there is no path."""
