"""Searches: one tree, one compiled loop, and what guides and repairs it."""
