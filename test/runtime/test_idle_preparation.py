from math import inf

from astar_planner.runtime.idle_preparation import IdlePreparation


class SlowPlanner:
    """Each preparation takes it one second, on a clock of its own."""

    now = worked = 0.0

    def prepare(self, stop):
        self.now += 1.0
        self.worked += 1.0
        return True


def test_a_still_map_is_prepared_once_and_at_once():
    planner = SlowPlanner()
    preparation = IdlePreparation(lambda: planner.now)
    for changes in range(1, 6):
        preparation.map_changed()
        for _ in range(3):
            preparation.work(planner, stop=None)
        assert (planner.worked, preparation.due) == (changes, inf)
        planner.now += 60


def test_a_map_that_never_stops_changing_costs_a_small_share_of_the_time():
    planner = SlowPlanner()
    preparation = IdlePreparation(lambda: planner.now)
    while planner.now < 1000:
        preparation.map_changed()
        preparation.work(planner, stop=None)
        planner.now += 0.1
    assert 10 < planner.worked < 60
