from math import pi

import numpy as np
import pytest
from PIL import ImageColor

from astar_planner import Grid, Settings
from astar_planner.drawing import Scene, draw, side_by_side, styles
from astar_planner.drawing.map_painter import legend_styles, paint
from astar_planner.drawing.viewport import Viewport


def count(picture, style):
    return (np.asarray(picture) == ImageColor.getrgb(style.colour)).all(axis=2).sum()


@pytest.mark.parametrize("yaw", [0, 0.7, pi / 2, 3.14, -2])
@pytest.mark.parametrize("size", [30, 400])
def test_cells_are_drawn_where_they_lie_in_the_world(yaw, size):
    data = np.zeros((60, 100), np.int8)
    data[5:25, 70:90], data[35:55, 10:30] = 100, -1
    grid = Grid(data, 0.1, (-3, 8, yaw))
    view = Viewport(grid, size)
    picture = paint(Scene(grid), view)
    for cell, style in [
        ((15, 80), styles.OBSTACLE),
        ((45, 20), styles.UNKNOWN_SPACE),
        ((15, 20), styles.FREE_SPACE),
    ]:
        (pixel,) = view.pixels([grid.to_world(*cell)])
        assert picture.getpixel(pixel) == ImageColor.getrgb(style.colour)


def test_x_is_to_the_right_and_y_is_up():
    view = Viewport(Grid(np.zeros((10, 20)), 1.0, (5, 5, 0)), 200)
    assert view.pixels([(5, 5), (25, 15)]) == [(0, 100), (200, 0)]


@pytest.mark.parametrize("col", range(1000, 1012))
def test_a_thin_wall_survives_on_a_large_map(col):
    data = np.zeros((300, 2100), np.int8)
    data[:, col] = 100
    grid = Grid(data)
    view = Viewport(grid, 200)
    assert count(paint(Scene(grid), view), styles.OBSTACLE) >= view.size[1] - 1


def test_every_part_shows_on_the_map_and_in_the_legend():
    def strip(row, value):
        data = np.zeros((40, 40), np.int8)
        data[row : row + 3] = value
        return Grid(data, 0.1)

    grid = strip(0, -1)
    parts = {
        "costs": strip(4, 50),
        "explored": strip(8, 100),
        "hidden": strip(12, 100),
        **dict.fromkeys(["path", "old_path", "trail"], ((0.5, 2), (3.5, 2))),
        **dict.fromkeys(["start", "goal", "robot"], (2, 3, 1)),
    }
    bare, view = Scene(grid), Viewport(grid, 200)
    for name, part in parts.items():
        scene = Scene(grid, **{name: part})
        assert paint(scene, view).tobytes() != paint(bare, view).tobytes(), name
        assert len(legend_styles(scene)) > len(legend_styles(bare)), name


def test_the_robot_is_drawn_to_scale():
    grid = Grid(np.zeros((40, 40)), 0.1)
    picture = paint(Scene(grid, robot=(2, 2), robot_radius=1), Viewport(grid, 400))
    assert count(picture, styles.ROBOT) == pytest.approx(pi * 100**2, rel=0.05)


def test_the_body_the_reverse_legs_and_the_headings_are_drawn_where_they_lie():
    grid = Grid(np.zeros((40, 40)), 0.1)
    body = Settings(
        footprint=[(1, 0.3), (1, -0.3), (-0.2, -0.3), (-0.2, 0.3)], allow_reversing=True
    )
    path = [(2, 2.5, pi / 2), (2, 0.5, pi / 2), (2, 0.5, 0), (3.5, 0.5, 0)]
    scene, view = Scene(grid, path=path, start=path[0], body=body), Viewport(grid, 400)
    picture = paint(scene, view)
    for place, style in [
        ((2.1, 3.5), styles.START),  # The nose.
        ((2, 2.8), styles.START),  # The arrow.
        ((3, 0.7), styles.BODY),
        ((2, 1.9), styles.REVERSE),
        ((3.1, 0.5), styles.PATH),
    ]:
        assert picture.getpixel(view.pixels([place])[0]) == ImageColor.getrgb(style.colour)
        assert style in legend_styles(scene)


def test_frames_of_a_film_have_one_size():
    grid = Grid(np.zeros((20, 30)))
    frames = [
        Scene(grid, path=np.empty((0, 3)), robot=(1e9, -1e9), caption=""),
        Scene(grid, path=[(0, 0)], robot=(1, 1, 2), caption="a long\ncaption, café " * 20),
    ]
    assert draw(frames[0], 300).size == draw(frames[1], 300).size


@pytest.mark.parametrize(
    ("shape", "resolution"), [((1, 1), 1e-4), ((1, 5000), 1), ((5000, 2), 1e4)]
)
def test_any_shape_fits_the_size_asked_for(shape, resolution):
    picture = draw(Scene(Grid(np.full(shape, 100), resolution, (5e5, -4e6, 0))), 500)
    assert 500 < max(picture.size) < 700


def test_a_long_legend_wraps_rather_than_being_cut_off():
    grid = Grid(np.zeros((10, 10)))
    bare = draw(Scene(grid), 200)
    full = draw(Scene(grid, costs=grid, explored=grid, hidden=grid, trail=[]), 200)
    assert full.width == bare.width and full.height > bare.height


def test_panels_wrap_into_rows():
    scenes = [Scene(Grid(np.zeros((10, 10))), title="A*")] * 4
    one, four = draw(scenes[0], 400), side_by_side(scenes, 400, columns=2)
    assert four.width == pytest.approx(2 * one.width, abs=1)
    assert 1.8 * one.height < four.height < 2 * one.height
