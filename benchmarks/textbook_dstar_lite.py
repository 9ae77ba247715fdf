"""D* Lite as Koenig and Likhachev (2002) give it in their optimised form: g, rhs and a heap.

A baseline for the repair benchmark, and a second oracle. It shares no code with the package.
"""

import numpy as np
from numba import njit

_STRAIGHT, _DIAGONAL, _SCALE, _INFINITE = 408, 577, 1024, 1 << 60


class TextbookDStarLite:
    """`weights` are floats of 1 or more, and infinite where blocked."""

    def __init__(self, weights, goal):
        self._weights = np.pad(_integers(weights), 1)
        self._width = self._weights.shape[1]
        self._g, self._rhs = np.full((2, self._weights.size), _INFINITE)
        self._goal = self._start = self._index(goal)
        self._rhs[self._goal], self._km = 0, 0
        # Row 0 holds the heap's size; a row is two keys and a cell. `places` is each cell's row.
        self._heap = np.zeros((self._weights.size + 1, 3), np.int64)
        self._places = np.zeros(self._weights.size, np.int32)
        self._changed = np.array([self._goal])

    def change(self, weights, top=0, left=0):
        """Take new weights for a rectangle. The next `cost_from` does the work."""
        new = _integers(weights)
        old = self._weights[top + 1 :, left + 1 :][: new.shape[0], : new.shape[1]]
        rows, cols = np.nonzero(new != old)
        old[...] = new
        near = [
            self._index(
                (
                    np.clip(top + rows + i, 0, len(self._weights) - 3),
                    np.clip(left + cols + j, 0, self._width - 3),
                )
            )
            for i in (-1, 0, 1)
            for j in (-1, 0, 1)
        ]
        self._changed = np.unique(np.concatenate([self._changed, *near]))

    def cost_from(self, start):
        """The optimal cost to the goal, in cells."""
        before, self._start = self._start, self._index(start)
        self._km += _h(before, self._start, self._width)
        grid = (self._weights.ravel(), self._width, self._start, self._goal, self._km)
        _replan(grid, self._g, self._rhs, self._heap, self._places, self._changed)
        self._changed = self._changed[:0]
        cost = self._rhs[self._start]
        return cost / (2 * _STRAIGHT * _SCALE) if cost < _INFINITE else np.inf

    def _index(self, cell):
        return (cell[0] + 1) * self._width + cell[1] + 1


def _integers(weights):
    return np.where(np.isinf(weights), 0, np.rint(weights * _SCALE)).astype(np.int32)


@njit
def _h(a, b, width):
    rows, cols = abs(a // width - b // width), abs(a % width - b % width)
    return 2 * _SCALE * (_STRAIGHT * max(rows, cols) + (_DIAGONAL - _STRAIGHT) * min(rows, cols))


@njit
def _replan(grid, g, rhs, heap, places, changed):
    weights, width, start, goal, km = grid
    steps = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1))

    def cost(u, i, j):
        v = u + i * width + j
        if min(weights[u], weights[v], weights[u + i * width], weights[u + j]) == 0:
            return _INFINITE
        return (_DIAGONAL if i and j else _STRAIGHT) * (np.int64(weights[u]) + weights[v])

    def key(u):
        least = min(g[u], rhs[u])
        return least + _h(start, u, width) + km, least

    def move(source, place):
        heap[place, 0], heap[place, 1], heap[place, 2] = (
            heap[source, 0],
            heap[source, 1],
            heap[source, 2],
        )
        places[heap[place, 2]] = place

    def key_at(place):
        return heap[place, 0], heap[place, 1]

    def settle(place, k, u):
        while place > 1 and k < key_at(place // 2):
            move(place // 2, place)
            place //= 2
        while 2 * place <= heap[0, 0]:
            child = 2 * place
            child += child < heap[0, 0] and key_at(child + 1) < key_at(child)
            if not key_at(child) < k:
                break
            move(child, place)
            place = child
        heap[place, 0], heap[place, 1], heap[place, 2], places[u] = k[0], k[1], u, place

    def update(u):
        place = np.int64(places[u])
        if g[u] != rhs[u]:
            heap[0, 0] += place == 0
            settle(place if place else heap[0, 0], key(u), u)
        elif place:
            last = heap[0, 0]
            heap[0, 0], places[u] = last - 1, 0
            if place != last:
                settle(place, key_at(last), heap[last, 2])

    def look_ahead(u):
        if u != goal:
            rhs[u] = _INFINITE
            for i, j in steps:
                rhs[u] = min(rhs[u], cost(u, i, j) + g[u + i * width + j])
        update(u)

    for u in changed:
        look_ahead(u)
    while heap[0, 0] and (key_at(1) < key(start) or rhs[start] > g[start]):
        u = heap[1, 2]
        if key_at(1) < key(u):
            update(u)
        elif g[u] > rhs[u]:
            g[u] = rhs[u]
            update(u)
            for i, j in steps:
                s = u + i * width + j
                if cost(u, i, j) + g[u] < rhs[s]:
                    rhs[s] = cost(u, i, j) + g[u]
                    update(s)
        else:
            old, g[u] = g[u], _INFINITE
            update(u)
            for i, j in steps:
                if rhs[u + i * width + j] == cost(u, i, j) + old:
                    look_ahead(u + i * width + j)
