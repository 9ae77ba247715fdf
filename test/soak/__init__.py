"""A long run of the real planner and follower under changes and bad input: `make soak`."""
