"""The heartbeat for Nav2's lifecycle manager."""

import pytest
from ros_harness import result, wait_for

bond = pytest.importorskip("bond.msg")


def test_each_activation_is_a_new_bond_that_beats_until_it_ends(rig):
    beats = rig.listen(bond.Status, "bond")
    planner = rig.start_planner(autostart=False)
    result(planner.executor.create_task(planner.trigger_configure))
    instances = []
    for _ in range(2):
        beats.clear()
        result(planner.executor.create_task(planner.trigger_activate))
        wait_for(lambda: len(beats) >= 3)
        assert {(beat.id, beat.active) for beat in beats} == {("astar_planner", True)}
        result(planner.executor.create_task(planner.trigger_deactivate))
        wait_for(lambda: not beats[-1].active)
        (instance,) = {beat.instance_id for beat in beats}
        instances.append(instance)
    assert instances[0] != instances[1]
