"""The spaces that a search runs in, each with the model of a robot that moves in it."""
