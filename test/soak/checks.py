"""All that the soak checks."""

from collections import Counter

from soak.clearing_checker import ClearingChecker
from soak.command_checker import CommandChecker
from soak.memory_checker import MemoryChecker
from soak.path_checker import PathChecker
from soak.refusal_checker import RefusalChecker

NODES = PLANNER, FOLLOWER = "astar_planner", "astar_follower"
_BAD_WORDS = "Traceback", "INTERNAL_ERROR"


class Checks:
    def __init__(self, lateness):
        self.paths, self.commands = PathChecker(lateness), CommandChecker(lateness)
        self.clearing, self.refusals = ClearingChecker(lateness), RefusalChecker()
        self.memory = {node: MemoryChecker(node) for node in NODES}
        self._checkers = self.paths, self.commands, self.clearing, self.refusals
        self.failures = []

    def take_exit(self, node, code, output):
        if code != 0 or any(word in output for word in _BAD_WORDS):
            first = min((at for at in map(output.find, _BAD_WORDS) if at >= 0), default=-3000)
            self.failures.append(f"{node} failed, with {code}:\n{output[first:][:3000]}")

    @property
    def checked(self):
        """How often each case came up."""
        return Counter({c: each.checked[c] for each in self._checkers for c in each.CASES})

    @property
    def faults(self):
        return [
            *self.failures,
            *(fault for each in (*self._checkers, *self.memory.values()) for fault in each.faults),
            *(f"the run had no {case}" for case, count in self.checked.items() if not count),
        ]
