"""The worker's planner, and how it is kept up to date with the input buffer."""

from math import inf
from time import monotonic

from astar_planner.core.settings import Settings
from astar_planner.core.types import Pose, Poses
from astar_planner.maps.grid import Grid
from astar_planner.maps.keepout_layer import COST_MASK, KEEPOUT_MASK
from astar_planner.maps.marks import NO_MARKS
from astar_planner.navigation.navigator import Navigator
from astar_planner.navigation.status_report import NodeState, Unavailable
from astar_planner.planner import Planner
from astar_planner.runtime.idle_preparation import IdlePreparation
from astar_planner.runtime.input_buffer import InputBuffer, InputChanges
from astar_planner.runtime.map_extent import MapExtent

# Each change of the marks is checked against the route at once. But while the route stays valid,
# a better one is looked for only this often.
_SECONDS_BETWEEN_SEARCHES = 0.25


class PlannerUpdater:
    """Only the worker's thread may use it."""

    def __init__(self, inputs: InputBuffer, map_topic: str) -> None:
        self.navigator = Navigator(Planner(inputs.settings))
        self.preparation = IdlePreparation()
        self.frame = ""
        """The frame of the map that the planner has."""
        self.cost_changes = 0
        """How often the costs have changed, so that a picture of them is drawn only when new."""
        self._inputs, self._map_topic = inputs, map_topic
        self._input_version, self._why_waiting = -1, ""
        self._masks: dict[str, Grid] = {}
        self._marks, self._extent = NO_MARKS, MapExtent()
        self._marks_searched_at, self._marks_are_new = -inf, False

    @property
    def planner(self) -> Planner:
        return self.navigator.planner

    @property
    def newest_settings(self) -> Settings:
        """The planner may not have them yet."""
        return self._inputs.settings

    def catch_up(self) -> None:
        """Take in what has arrived. Raise `Unavailable` if there is nothing safe to plan on."""
        self._inputs.kernels.require(self._inputs.settings)
        if self._input_version != self._inputs.version:
            self._apply(self._inputs.take())
        if self.planner.grid is None:
            raise Unavailable(NodeState.WAITING_FOR_MAP, f"Waiting for a map on {self._map_topic}.")
        if self._why_waiting:
            raise Unavailable(NodeState.WAITING_FOR_MAP, self._why_waiting)
        self._catch_up_with_masks()
        self._catch_up_with_marks()

    def make_room_for(self, purpose: str, start: Pose, *goals: Pose) -> None:
        """With `plan_beyond_map`, extend the map to these poses. May raise `Unavailable`."""
        grid, settings = self.planner.grid, self.planner.settings
        if grid is None or not settings.plan_beyond_map:
            return
        if (grown := self._extent.grown(grid, settings, purpose, (start, *goals))) is not None:
            self.planner.set_map(grown, allow_ones=True)
            self._note_change()

    def newer_input_blocks(self, poses: Poses) -> bool:
        """Whether `poses` are blocked by input that the planner has not taken in yet.

        Catching up again instead could go on for ever under a stream of maps.
        """
        return bool(len(poses)) and self._is_behind() and self._inputs.blocks(poses, self.frame)

    def _catch_up_with_masks(self) -> None:
        masks, planner = self._inputs.masks_in(self.frame), self.planner
        for name, put in ((KEEPOUT_MASK, planner.set_keepout), (COST_MASK, planner.set_cost_mask)):
            if masks.get(name) is not self._masks.get(name) and put(masks.get(name)):
                self._note_change()
        self._masks = masks

    def _catch_up_with_marks(self) -> None:
        if (marks := self._inputs.marks_in(self.frame)) is not self._marks:
            self._marks = marks
            if self.planner.show_marks(marks):
                self.cost_changes, self._marks_are_new = self.cost_changes + 1, True
                self.navigator.check_route_again()
                self.preparation.marks_changed()
        is_due = monotonic() - self._marks_searched_at >= _SECONDS_BETWEEN_SEARCHES
        if self._marks_are_new and (is_due or self.navigator.route is None):
            self._marks_searched_at, self._marks_are_new = monotonic(), False
            self.navigator.map_changed()

    def _is_behind(self) -> bool:
        try:
            mask_moved = self._inputs.masks_in(self.frame) != self._masks
        except Unavailable:
            return True
        return mask_moved or self._input_version != self._inputs.version

    def _apply(self, changes: InputChanges) -> None:
        whole, settings = changes.map.whole, changes.settings
        changed = settings != self.planner.settings
        # New settings need not suit the old map, and inflating that again would be wasted.
        if changes.from_scratch or (changed and whole is not None):
            self.navigator.planner, self._masks, self.frame = Planner(settings), {}, ""
            self._marks = NO_MARKS
        elif changed:
            self.planner.configure(settings)
        if changed:
            self.navigator.settings_changed()
        if whole is not None:
            # The map was checked on arrival. Since then a patch may have cleared its last obstacle.
            grid = self._extent.for_new_map(whole.grid, settings)
            changed |= self.planner.set_map(grid, allow_ones=True)
            changed |= whole.frame != self.frame
            self.frame = whole.frame
        for patch in changes.map.patches:
            row, col = patch.row - self._extent.box.top, patch.col - self._extent.box.left
            changed |= self.planner.patch_map(row, col, patch.values)
        self._input_version, self._why_waiting = changes.version, changes.why_waiting
        if changed:
            self._note_change()

    def _note_change(self) -> None:
        self.cost_changes += 1
        self.navigator.map_changed()
        self.preparation.map_changed()
