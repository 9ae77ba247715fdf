"""The quality-of-service profiles that the nodes share."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from astar_planner.core.limits import MAX_REQUESTS_WAITING

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
NEWEST_OF_ANY_PUBLISHER = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""A best-effort subscription hears reliable publishers too."""
EVERY_CALL = QoSProfile(depth=2 * MAX_REQUESTS_WAITING)
"""For services. With the default depth of 10, DDS silently drops most of a burst of calls.

It is deeper than the worker's queue, so that a call past that limit is refused with a reason.
"""
