import pytest


@pytest.fixture
def rig():
    from ros_harness import Rig

    with Rig() as rig:
        yield rig


@pytest.fixture
def robot():
    from follower_harness import FollowerRig

    with FollowerRig() as robot:
        yield robot
