import numpy as np
import pytest
from floors import room

from astar_planner.runtime.map_buffer import MapBuffer, Patch, StampedGrid


def whole(stamp=0.0, **options):
    return StampedGrid(room(**options), "map", stamp)


def patch(value, stamp=0.0, row=2, frame="map"):
    return Patch(row, 3, np.full((2, 2), value, np.int8), frame, stamp)


def values_taken(buffer):
    return [taken.values[0, 0] for taken in buffer.take().patches]


def test_patches_keep_their_order_and_leave_the_delivered_map_alone():
    buffer, first = MapBuffer(), whole()
    buffer.put_map(first)
    for value in (10, 30, 20):
        buffer.put_patch(patch(value))
    assert buffer.newest.grid.data[2, 3] == 20
    assert not first.grid.data.any()
    assert values_taken(buffer) == [10, 30, 20]
    assert buffer.take().whole is None
    buffer.start_over()
    assert buffer.take().whole.grid.data[2, 3] == 20


@pytest.mark.parametrize("stamps", [(0, 0, 0), (1, 2, 3), (1, 2, 1)])
def test_a_map_supersedes_the_patches_before_it(stamps):
    buffer = MapBuffer()
    buffer.put_map(whole(stamps[0]))
    buffer.put_patch(patch(100, stamps[1]))
    buffer.put_map(whole(stamps[2]))
    assert values_taken(buffer) == []
    assert not buffer.newest.grid.data.any()


def test_patches_that_overtook_their_map_are_applied_to_it():
    buffer = MapBuffer()
    for early in (patch(10, stamp=4), patch(20, stamp=6), patch(30, stamp=8, row=70)):
        with pytest.raises(ValueError, match="no map"):
            buffer.put_patch(early)
    buffer.put_map(whole(stamp=5))
    assert values_taken(buffer) == [20]
    buffer.put_map(whole(stamp=7, shape=(80, 100)))
    assert values_taken(buffer) == [30]


def test_a_patch_that_its_map_overtook_is_dropped_but_not_one_after_a_restart_of_the_clock():
    now = [0.0]
    buffer = MapBuffer(lambda: now[0])
    buffer.put_map(whole(stamp=100))
    buffer.put_patch(patch(10, stamp=99))
    buffer.forget_stamps(lambda: 1.0)
    buffer.put_patch(patch(20, stamp=1))
    assert values_taken(buffer) == [20]
    buffer.put_map(whole(stamp=100))
    now[0] = 5.0
    buffer.put_patch(patch(30, stamp=2))
    assert values_taken(buffer) == [30]


@pytest.mark.parametrize("maps_before_it", [0, 1])
def test_a_late_patch_from_before_a_restart_of_the_clock_stays_off_the_new_maps(maps_before_it):
    buffer = MapBuffer(lambda: 0.0)
    buffer.put_map(whole(stamp=100))
    buffer.forget_stamps(lambda: 3.0)
    if maps_before_it:
        buffer.put_map(whole(stamp=1))
    buffer.put_patch(patch(10, stamp=100))
    assert values_taken(buffer) == ([] if maps_before_it else [10])
    buffer.put_patch(patch(20, stamp=3))
    buffer.put_map(whole(stamp=2))
    assert values_taken(buffer) == [20]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [(patch(1, row=59), "outside"), (patch(1, row=-1), "outside"), (patch(1, frame="x"), "frame")],
)
def test_a_patch_that_does_not_fit_is_refused(bad, cause):
    buffer = MapBuffer()
    buffer.put_map(whole())
    with pytest.raises(ValueError, match=cause):
        buffer.put_patch(bad)
    assert values_taken(buffer) == []
    assert not buffer.newest.grid.data.any()


def test_patches_do_not_pile_up_while_the_planner_is_busy():
    buffer = MapBuffer()
    buffer.put_map(whole())
    buffer.take()
    for number in range(1000):
        buffer.put_patch(patch(100 if number else 7, row=2 if number else 10))
    changes = buffer.take()
    assert len(changes.patches) <= 256
    assert changes.whole.grid.data[[2, 10], 3].tolist() == [100, 7]
