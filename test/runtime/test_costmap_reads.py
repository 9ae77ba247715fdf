from floors import PILLAR, WALL, room

from astar_planner.runtime.costmap_reads import CostmapReads


def test_a_grid_counts_when_two_reads_agree():
    reads, moved = CostmapReads(), room(PILLAR, origin=(1.0, 0.0, 0.0))
    grids = [room(WALL), room(WALL), room(PILLAR), moved, moved]
    assert [reads.confirms(grid) for grid in grids] == [False, True, False, False, True]


def test_a_cleared_grid_is_believed_only_if_it_stays_blank():
    reads, believed = CostmapReads(), []
    reads.note_published(room(WALL))
    reads.confirms(room())
    for _ in range(4):
        believed.append(reads.believes(room()))
        reads.note_update()
    assert believed == [False, False, False, True]
    assert reads.believes(room(WALL))
    assert not reads.believes(room())


def test_a_floor_that_is_blank_from_the_start_is_believed():
    reads = CostmapReads()
    reads.note_published(room())
    assert reads.believes(room())
