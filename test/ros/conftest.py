import pytest


@pytest.fixture
def rig():
    from ros_harness import Rig

    with Rig() as rig:
        yield rig
