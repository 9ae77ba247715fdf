"""Benchmarks beside other planners. `make bench` runs them all."""
