import pytest
from runtime_harness import TransformTable, stamped

from astar_planner import Settings
from astar_planner.navigation.status_report import Unavailable
from astar_planner.runtime.frame_transformer import FrameTransformer
from astar_planner.runtime.pose_sources import PoseSources


@pytest.fixture
def tf():
    return TransformTable()


@pytest.fixture
def robot(tf):
    return PoseSources(FrameTransformer(tf, 1.0))


def x_of(robot, **settings):
    return robot.locate("map", Settings(**settings))[0]


def test_tf_wins_over_odometry_and_that_over_an_initial_pose(tf, robot):
    robot.put_initial_pose(stamped(1, 0))
    assert (x_of(robot), robot.warning) == (1, "")
    robot.put_odometry(stamped(2, 0))
    assert x_of(robot) == 2
    tf.link("map", "base_link", 3, 0, stamp=tf.time)
    assert x_of(robot) == 3
    assert [x_of(robot, pose_source=source) for source in ("initialpose", "odom")] == [1, 2]
    tf.time += 2
    with pytest.raises(Unavailable, match=r"'base_link' to 'map' is 2\.0 s old"):
        x_of(robot)


@pytest.mark.parametrize("source", ["auto", "tf", "odom", "initialpose"])
def test_a_missing_source_is_named(robot, source):
    with pytest.raises(Unavailable, match={"auto": "TF", "tf": "base_link"}.get(source, source)):
        x_of(robot, pose_source=source)


def test_the_frames_that_tf_has_are_named_while_it_lacks_the_robots(tf, robot):
    for number in range(20):
        tf.link("map", f"arm{number}", 0, 0)
    tf.link("map", "base_footprint", 3, 0)
    with pytest.raises(Unavailable, match=r"it has 'base_footprint', .* and 10 more"):
        x_of(robot)
    robot.put_initial_pose(stamped(1, 0))
    assert x_of(robot) == 1
    assert "'base_footprint'" in robot.warning
    assert (x_of(robot, pose_source="initialpose"), robot.warning) == (1, "")


def test_odometry_that_cannot_be_placed_is_named_too(robot):
    robot.put_odometry(stamped(2, 0, frame="odom"))
    with pytest.raises(Unavailable, match="from 'odom' to 'map'"):
        x_of(robot)
    robot.put_initial_pose(stamped(1, 0))
    assert x_of(robot) == 1
    assert "odometry" in robot.warning


def test_an_initial_pose_is_transformed_once_and_must_be_on_this_floor(tf, robot):
    robot.put_initial_pose(stamped(1, 0, frame="odom"))
    for drift in (1, 2):
        tf.link("map", "odom", drift, 0)
        assert x_of(robot) == 2
    tf.link("map", "cellar", 0, 0, z=-3.0)
    robot.put_initial_pose(stamped(1, 0, frame="cellar"))
    with pytest.raises(Unavailable, match=r"3\.0 m below"):
        x_of(robot)
