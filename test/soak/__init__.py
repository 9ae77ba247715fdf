"""A long run of the real node under changes and bad input: `make soak`."""
