"""Searches: one tree, one compiled loop, and what precomputed and repairs it."""
