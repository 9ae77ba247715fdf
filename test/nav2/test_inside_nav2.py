"""The planner among Nav2's own servers. These drive in real time, for about five minutes."""

import nav2_scenarios as scenarios
import pytest
from nav2_harness import OURS, Nav2Rig, sample_parameters, wait_for
from nav2_scenarios import AHEAD, START

from astar_planner import load_map


@pytest.fixture
def depot(shared_maps):
    return load_map(shared_maps / "ros/nav2_depot/depot.yaml")


@pytest.mark.parametrize(
    "scenario",
    [
        scenarios.restart_after_a_wall_was_marked,
        scenarios.goal_on_a_wall,
        scenarios.goal_under_a_passing_box,
        scenarios.goal_under_stale_marks,
        scenarios.eight_boxes_on_a_long_drive,
        scenarios.someone_crosses,
    ],
)
def test_it_ends_well(depot, scenario):
    assert scenario(depot, is_ours=True)


@pytest.mark.parametrize("robot", ["trolley", "forklift"])
def test_a_body_reaches_its_goals(depot, robot):
    assert scenarios.a_body_reaches_its_goals(depot, robot)


def test_the_tree_for_several_poses_passes_each(depot):
    with scenarios.navigating(depot, is_ours=True) as rig:
        navigation = rig.navigate_through((3.5, 10.5), AHEAD)
        wait_for(lambda: rig.base.pose[1] > 9.7)
        assert rig.succeeds(navigation), rig.logs()


def test_the_lifecycle_manager_starts_the_node_and_notices_its_death(depot):
    with Nav2Rig(depot, START) as rig:
        rig.start_ours("autostart:=false")
        rig.start_nav2(sample_parameters(), ["planner_server", "astar_planner"])
        manager = rig.servers["lifecycle_manager"]
        assert "astar_planner connected with bond" in manager.output
        wait_for(lambda: len(rig.compute_path(OURS, *AHEAD)), lambda: rig.ours.output + rig.logs())
        beats = rig.listen(pytest.importorskip("bond.msg").Status, "bond")
        wait_for(lambda: sum(beat.id == "astar_planner" for beat in beats) > 80)  # Over 5 s.
        assert "IS DOWN" not in manager.output
        rig.ours.popen.kill()
        wait_for(lambda: "astar_planner IS DOWN" in manager.output, rig.logs)
