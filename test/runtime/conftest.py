import pytest
from runtime_harness import RuntimeRig


@pytest.fixture
def rig():
    rig = RuntimeRig()
    yield rig
    if rig.runtime is not None:
        rig.runtime.close()
