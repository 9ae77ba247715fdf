"""Readers of map files and parameter files."""
