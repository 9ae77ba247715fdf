"""Whether a robot can drive along a path without touching anything."""
