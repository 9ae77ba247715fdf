"""The worker's planner, kept up to date with the inputs."""

from astar_planner.core.types import Poses
from astar_planner.maps.grid import Grid
from astar_planner.navigation.navigator import Navigator
from astar_planner.navigation.preparation import Preparation
from astar_planner.navigation.report import State, Unavailable
from astar_planner.planner import Planner
from astar_planner.ros.inputs import Delivery, Inputs


class Workbench:
    """Only the worker's thread may touch it. Making one loads the kernels, or compiles them."""

    def __init__(self, inputs: Inputs, map_topic: str) -> None:
        self.navigator = Navigator(Planner(inputs.settings))
        self.preparation = Preparation()
        self.frame = ""
        self.version = -1
        """The version of the inputs that the planner has."""
        self.cost_changes = 0
        self._inputs = inputs
        self._map_topic = map_topic
        self._mask: Grid | None = None

    @property
    def planner(self) -> Planner:
        return self.navigator.planner

    def catch_up(self) -> None:
        """Take in what has arrived. Raise `Unavailable` if there is nothing safe to plan on."""
        if self.version != self._inputs.version:
            self._take_in(self._inputs.take())
        if self.planner.grid is None:
            raise Unavailable(State.WAITING_FOR_MAP, f"Waiting for a map on {self._map_topic}.")
        if (mask := self._inputs.mask_in(self.frame)) is not self._mask:
            self._mask = mask
            if self.planner.set_keepout(mask):
                self._note_change()

    def is_overtaken(self, poses: Poses) -> bool:
        """Whether input that came while catching up blocks `poses`.

        Catching up again instead could go on for ever under a stream of maps.
        """
        is_behind = self.version != self._inputs.version
        return is_behind and bool(len(poses)) and self._inputs.blocks(poses, self.frame)

    def _take_in(self, delivery: Delivery) -> None:
        whole, settings = delivery.changes.whole, delivery.settings
        changed = settings != self.planner.settings
        if changed:
            self.navigator.settings_changed()
        # New settings need not suit the old map, and inflating that again would be wasted.
        if delivery.from_scratch or (changed and whole is not None):
            self.navigator.planner, self._mask, self.frame = Planner(settings), None, ""
        elif changed:
            self.planner.configure(settings)
        if whole is not None:
            changed |= self.planner.set_map(whole.grid) or whole.frame != self.frame
            self.frame = whole.frame
        for patch in delivery.changes.patches:
            changed |= self.planner.patch_map(patch.row, patch.col, patch.values)
        self.version = delivery.version
        if changed:
            self._note_change()

    def _note_change(self) -> None:
        self.cost_changes += 1
        self.navigator.map_changed()
        self.preparation.map_changed()
