"""The base that the follower drives."""

import numpy as np

from astar_planner.demo.base import Base

# Metres. Each of the soak's bodies fits into this disc, with room for the rounding to cells.
_ROOM = 0.38


class Robot(Base):
    def keep_clear_of(self, outlines):
        """Slide away from what is too near, so that a switch to a larger body never traps it."""
        place = np.array(self.pose[:2])
        for outline in outlines:
            away = place - place.clip(outline[:2], outline[2:])
            if 0 < (gap := np.hypot(*away)) < _ROOM:
                place += away * (_ROOM / gap - 1)
        self.pose = (*place.tolist(), self.pose[2])
