"""A kernel never runs machine code that was made for other types."""

from typing import NamedTuple

import numpy as np
import pytest

from astar_planner.core.jit import kernel, missed_by_warm_up
from astar_planner.search.tree import SearchTree


class Size(NamedTuple):
    rows: int
    cols: int


class Transposed(NamedTuple):
    cols: int
    rows: int


@kernel
def pick(array, size):
    return array[size.rows, size.cols]


def test_another_dtype_order_or_tuple_gets_its_own_code_and_is_reported_as_missed():
    array = np.arange(12, dtype=np.int32).reshape(3, 4)
    frozen = array.copy()
    frozen.flags.writeable = False
    arrays = [array, array.astype(np.float32), array.astype(np.int16), np.asfortranarray(array)]
    arrays += [array[::-1], array[:, ::2], frozen]
    for _ in range(2):
        for each in arrays:
            assert pick(each, Size(2, 1)) == each[2, 1]
        assert pick(array, Transposed(2, 1)) == array[1, 2]
    missed = list(missed_by_warm_up)
    missed_by_warm_up.clear()
    assert len(missed) == 7  # The two strided arrays are of one type.
    with pytest.raises(TypeError, match="plain arrays"):
        pick(array.view(np.recarray), Size(2, 1))
    missed_by_warm_up.clear()


def test_any_number_of_roots_fits_the_tree():
    tree = SearchTree(200, costliest_step=10)
    tree.plant(*range(150))
    pool, used = tree.arrays.queue.pool, tree.arrays.queue.counts[0]["used"]
    assert pool["state"][1:used].tolist() == list(range(150))
