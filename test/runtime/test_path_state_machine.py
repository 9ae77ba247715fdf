"""Each transition of the published path, on a clock that the test sets."""

from math import inf
from types import SimpleNamespace

import pytest
from floors import through
from runtime_harness import Recorder, stamped

from astar_planner import Settings, Status
from astar_planner.core.route import Route
from astar_planner.navigation.status_report import GOAL_CANCELLED, NO_GOAL, SEARCHING, Report
from astar_planner.runtime.path_state_machine import Goal, GoalPath, PathState, PathStateMachine

FOUND = Report(Status.OK, "Found.")


class Scene(Recorder):
    """A machine whose first path has just gone out."""

    def __init__(self, **settings):
        super().__init__()
        self.now, self.timers = 0.0, []
        inputs = SimpleNamespace(frame="map", settings=Settings(**settings))
        self.machine = PathStateMachine(
            inputs, self, lambda: self.now, lambda: self.timers.append(self.machine.due)
        )
        self.machine.start_goal(Goal(stamped(2, 0)))
        self.path = self.new_path()
        self.offer(self.path)

    def new_path(self):
        route = Route(through((0, 0), (2, 0)))
        return GoalPath(self.machine.goal, "map", route, route.poses)

    def offer(self, path, report=FOUND):
        self.machine.begin_offer()
        self.machine.offer(path, report)

    def tick_when_due(self):
        self.now = self.machine.due
        return self.machine.tick()

    @property
    def has_stopped(self):
        return self.machine.state is PathState.WITHDRAWN and not len(self.paths[-1].poses)


@pytest.fixture
def scene():
    return Scene()


def test_a_live_path_is_repeated_once_a_second_or_on_request(scene):
    assert (scene.machine.state, scene.machine.due) == (PathState.LIVE, inf)
    for scene.now, count in [(0.9, 1), (1.0, 2), (1.1, 2)]:
        scene.offer(scene.path._replace(poses=scene.path.poses[1:]))
        assert len(scene.paths) == count
    scene.machine.publish_next_offer()
    scene.offer(scene.path)
    scene.offer(scene.new_path())
    assert len(scene.paths) == 4
    assert scene.reports == [FOUND]


@pytest.mark.parametrize(("deadline", "due"), [(0.01, 0.008), (0.0, 0.08), (60.0, 0.08)])
def test_a_stream_of_input_does_not_put_off_the_check(deadline, due):
    scene = Scene(deadline=deadline)
    for scene.now in (0.0, due / 2):
        scene.machine.input_changed()
        assert scene.machine.tick() is None
    assert scene.machine.state is PathState.IN_DOUBT
    assert scene.timers[1:] == [pytest.approx(due)]
    assert scene.tick_when_due() is scene.path


@pytest.mark.parametrize("failure", [None, SEARCHING])
def test_the_check_makes_a_path_in_doubt_live_or_withdraws_it(scene, failure):
    scene.machine.input_changed()
    scene.machine.end_check(scene.tick_when_due(), failure)
    assert scene.has_stopped if failure else scene.machine.state is PathState.LIVE
    assert scene.reports[-1] is (failure or FOUND)


def test_a_withdrawn_route_that_is_valid_again_goes_out_at_once(scene):
    scene.machine.input_changed()
    scene.machine.end_check(scene.tick_when_due(), SEARCHING)
    scene.offer(scene.path)
    assert scene.paths[-1] is scene.path


def test_input_during_a_check_or_an_offer_leaves_the_path_in_doubt(scene):
    scene.machine.input_changed()
    checked = scene.tick_when_due()
    scene.machine.input_changed()
    scene.machine.end_check(checked, None)
    assert scene.machine.state is PathState.IN_DOUBT
    scene.machine.begin_offer()
    scene.machine.input_changed()
    scene.machine.offer(scene.new_path(), FOUND)
    assert scene.machine.state is PathState.IN_DOUBT
    assert scene.tick_when_due() is scene.paths[-1]


def test_a_late_check_does_not_withdraw_a_newer_path(scene):
    scene.machine.input_changed()
    checked = scene.tick_when_due()
    scene.offer(scene.new_path())
    scene.machine.input_changed()
    scene.machine.end_check(checked, SEARCHING)
    assert all(len(path.poses) for path in scene.paths)


@pytest.mark.parametrize("replaced_in_time", [True, False])
def test_an_invalid_path_goes_unless_it_is_replaced_in_time(scene, replaced_in_time):
    scene.machine.invalidate()
    scene.machine.input_changed()
    assert scene.machine.state is PathState.INVALID
    if replaced_in_time:
        scene.offer(scene.new_path())
    scene.now = 1.0
    assert scene.machine.tick() is None
    assert scene.has_stopped != replaced_in_time


def test_only_the_newest_goal_can_publish_or_be_ended(scene):
    scene.machine.start_goal(Goal(stamped(9, 0)))
    scene.offer(scene.path)
    assert not scene.machine.end_goal(scene.path.goal, GOAL_CANCELLED)
    scene.machine.report_without_goal(NO_GOAL)
    assert (scene.machine.state, scene.reports) == (PathState.INVALID, [FOUND])
    assert scene.machine.end_goal(scene.machine.goal, GOAL_CANCELLED)
    assert scene.has_stopped


def test_a_long_first_search_shows_in_the_status(scene):
    scene.machine.end_goal(scene.machine.goal, GOAL_CANCELLED)
    scene.machine.start_goal(Goal(stamped(2, 0)))
    scene.tick_when_due()
    assert (len(scene.paths), scene.reports[-1]) == (2, SEARCHING)


def test_like_reports_are_thinned_out_but_a_new_state_never_is(scene):
    better, late = Report(Status.OK, "Better."), Report(Status.TIMEOUT, "Late.")
    for scene.now, report in [(0.01, better), (0.06, better), (0.061, late)]:
        scene.offer(scene.path, report)
    assert scene.reports == [FOUND, better, late]


def test_a_closed_machine_is_silent(scene):
    scene.machine.invalidate()
    scene.machine.close()
    scene.now = 1.0
    scene.machine.tick()
    scene.offer(scene.path)
    scene.machine.report_without_goal(NO_GOAL)
    assert (len(scene.paths), len(scene.reports)) == (1, 1)
