"""Bad input is refused by name and loses nothing; odd input and the stated sizes work."""

from dataclasses import fields
from math import inf, nan
from threading import Event

import numpy as np
import pytest
from capped import run_capped
from sketches import Trial, floor, sketch

from astar_planner import Grid, Planner, Settings, Status

GOOD = (0.5, 0.5)

# What is called, with which arguments, and the cause that the message must name.
BAD_CALLS = [
    *[("Grid", (data,), "is empty") for data in (np.zeros((0, 0)), np.zeros((3, 0)), [[]])],
    *[("Grid", (data,), "shape") for data in ([0, 0], np.zeros((2, 2, 2)), None, "map")],
    *[("Grid", ([[0, v]],), f"value {v}") for v in (256, 255, 101, -2, 2**32, nan, inf)],
    ("Grid", (np.uint8([[255]]),), "value 255"),
    ("Grid", ([[0, 0], [0]],), "equal length|shape"),  # NumPy before 1.24 gives it a shape.
    ("Grid", ([[0.5]],), "fractions"),
    ("Grid", ([["0"]],), "numbers"),
    *[("Grid", ([[0]], size), "resolution") for size in (0, -0.05, nan, inf, None, "fine")],
    *[("Grid", ([[0]], 1, at), "origin") for at in [(nan, 0, 0), (0, 0, inf), (0,), None]],
    *[("set_map", (grid,), "Grid") for grid in (None, np.zeros((3, 3)), "map.yaml")],
    *[(method, (np.zeros((3, 3)),), "Grid") for method in ("set_keepout", "set_cost_mask")],
    ("set_cost_mask", (Grid([[0, 1]]),), "highest value"),
    ("configure", ({"weight": 2},), "Settings"),
    *[
        ("patch_map", (row, col, [[100, 100]]), "patch")
        for row, col in [(-1, 0), (0, -1), (99, 0), (0, 99), (2**70, 0), (0.5, 0), (nan, 0)]
    ],
    ("patch_map", (0, 0, np.full((1, 99), 100)), "patch"),
    *[("patch_map", (0, 0, values), "patch") for values in ([[100, 256]], [[nan]], [100], [[]])],
    *[
        call
        for pose in [(nan, 0), (0, inf), (0, 0, nan), (1,), (1, 1, 1, 1), None, "11", (1e300, 0)]
        for call in [
            ("plan", (pose, GOOD), "start"),
            ("plan_aside", (GOOD, pose), "goal"),
            ("plan_through", (pose, [GOOD]), "start"),
            ("plan_through", (GOOD, [GOOD, pose]), r"waypoints\[1\]"),
            ("plan_to_nearest", (pose, [GOOD]), "start"),
            ("plan_to_nearest", (GOOD, [pose]), r"goals\[0\]"),
            ("costs", ([pose], [GOOD]), r"starts\[0\]"),
            ("bottleneck", (pose, GOOD), "start"),
            ("why_no_path", (GOOD, pose), "goal"),
            ("add_points", (pose, [(2, 0, 1)]), "origin"),
        ]
    ],
    *[(method, (GOOD, None), "list of places") for method in ("plan_through", "plan_to_nearest")],
    *[("add_points", ((0, 0, 1), bad), "points") for bad in (None, [1, 2, 3], [[1, 2, 3], [1]])],
    ("draw", ("plan",), "Plan"),
    *[
        (method, (poses,), "path")
        for method in ("first_invalid_pose", "path_cost", "cell_costs")
        for poses in ([[nan, 0]], [[0, 0], [inf, 0]], [1, 2, 3], np.zeros((2, 4)), [[0, 0], [1]])
    ],
]


def assert_refused(planner, name, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        (Grid if name == "Grid" else getattr(planner, name))(*arguments)


@pytest.mark.parametrize(("name", "arguments", "cause"), BAD_CALLS)
def test_a_bad_call_names_its_cause_and_changes_nothing(name, arguments, cause):
    trial = Trial("...../.###./.....")
    before = trial.between((0, 0), (2, 4))
    assert_refused(trial.planner, name, arguments, cause)
    after = trial.between((0, 0), (2, 4))
    assert np.array_equal(after.poses, before.poses)
    assert (after.repaired, after.expansions) == (True, 0)


@pytest.mark.parametrize(
    ("name", "arguments", "option", "value"),
    [
        *[
            (name, (GOOD, goal), *option)
            for name, goal in (
                ("plan", GOOD),
                ("plan_through", [GOOD]),
                ("plan_to_nearest", [GOOD]),
            )
            for option in (("deadline", nan), ("goal_tolerance", -1), ("stop", Event()))
        ],
        *[("costs", ([GOOD], [GOOD]), option, True) for option in ("stop", "progress")],
        ("add_points", ((0, 0, 1), [(2, 0, 1)]), "robot", (nan, 0)),
        ("add_points", ((0, 0, 1), [(2, 0, 1)]), "stamp", inf),
        ("draw", (), "bottleneck", 0.3),
        ("draw", (), "size", 8001),
    ],
)
def test_a_bad_option_is_refused_by_name_and_changes_nothing(name, arguments, option, value):
    trial = Trial("...../.###./.....")
    trial.between((0, 0), (2, 4))
    with pytest.raises(ValueError, match=f"(?i){option}"):
        getattr(trial.planner, name)(*arguments, **{option: value})
    assert trial.between((0, 0), (2, 4)).expansions == 0


@pytest.mark.parametrize("method", ["set_map", "set_keepout", "set_cost_mask"])
def test_a_grid_spoilt_after_it_was_made_is_refused(method):
    trial = Trial(floor(3, 3))
    spoilt = Grid(np.full((3, 3), 100), 1.0)
    spoilt.data[2, 2] = 256
    assert_refused(trial.planner, method, (spoilt,), "256")
    assert trial.between((0, 0), (2, 2)).status is Status.OK


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[(name, -1) for name in ("weight", "deadline", "robot_radius", "minimum_turning_radius")],
        *[(name, 0) for name in ("max_linear_vel", "max_angular_accel", "sensor_timeout")],
        ("reverse_penalty", 0.5),
        ("motion_model", "car"),
        ("weight", 0.5),
        ("weight", "2"),
        ("weight", True),
        ("pose_spacing", 0),
        ("connectivity", 6),
        ("occupied_threshold", 256),
        ("unknown_cost", 253),
        ("algorithm", "rrt"),
        ("smooth", "no"),
    ],
)
def test_a_bad_setting_is_refused_by_name(name, value):
    with pytest.raises(ValueError, match=name):
        Settings(**{name: value})


def test_no_setting_takes_a_value_that_is_not_finite_or_is_of_no_known_type():
    for setting in fields(Settings):
        for value in (nan, inf, -inf, 10**400, object()):
            with pytest.raises(ValueError, match=setting.name):
                Settings(**{setting.name: value})


def test_planning_before_any_map():
    for name, arguments in [
        *[(name, (GOOD, GOOD)) for name in ("plan", "bottleneck", "why_no_path")],
        *[(name, (GOOD, [GOOD])) for name in ("plan_through", "plan_to_nearest")],
        ("costs", ([GOOD], [GOOD])),
        ("draw", ()),
    ]:
        assert_refused(Planner(Settings()), name, arguments, "no map")


@pytest.mark.parametrize("algorithm", ["astar", "dijkstra", "greedy", "jps"])
@pytest.mark.parametrize(
    ("text", "status"),
    [(".", Status.OK), ("?", Status.OK), ("#", Status.START_OCCUPIED), ("./.", Status.OK)],
)
def test_the_smallest_maps(algorithm, text, status):
    trial = Trial(text, 0.05, algorithm=algorithm, robot_radius=0.22, inflation_radius=0.7)
    assert trial.planner.prepare()
    assert trial.plan((0.01, 0.01), (0.04, 0.04)).status is status


def read_only(data):
    data.flags.writeable = False
    return data


@pytest.mark.parametrize(
    "stored",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        read_only,
        lambda data: np.repeat(data, 2, axis=1)[:, ::2],
        *[lambda data, kind=kind: data.astype(kind) for kind in ("u1", ">i2", "i8", "f2", "f8")],
    ],
)
def test_any_array_of_the_right_values_is_the_same_map(stored):
    planner = Trial(stored(sketch(".#./.#./..."))).planner
    assert planner.plan(np.float32(GOOD), [2, np.int64(0)]).cost == pytest.approx(6)
    assert planner.set_map(Grid(stored(sketch(".#./.../...")), 1))
    assert planner.patch_map(np.uint8(0), np.int64(0), stored(sketch("...")))
    assert planner.plan(GOOD, (2, 0)).cost == pytest.approx(2)


def test_a_map_in_utm_coordinates():
    trial = Trial(floor(30, 30, np.s_[:20, 15]), 0.05, (691000.3, 5334000.7, 0.3), robot_radius=0.1)
    assert trial.between((2, 2), (2, 27)).status is Status.OK


def test_input_past_the_limits_is_refused_quickly_and_in_little_memory():
    program = """
        from functools import partial
        from itertools import repeat

        planner = Planner(Settings(deadline=0))
        planner.set_map(Grid(np.zeros((10, 10)), 0.05))
        fine = Grid(np.zeros((10, 10)), 0.0001)
        vast = np.broadcast_to(np.int8(0), (100_000, 100_000))
        far = Planner(Settings(deadline=0, pose_spacing=0.001))
        far.set_map(Grid(np.zeros((1, 1000)), 1000))
        cap(50)
        refusal(Grid, vast)
        refusal(planner.patch_map, 0, 0, vast)
        refusal(planner.set_map, fine)
        refusal(planner.configure, Settings(inflation_radius=1000))
        refusal(planner.configure, Settings(robot_radius=1000))
        refusal(planner.first_invalid_pose, np.broadcast_to(0.1, (10**9, 3)))
        refusal(far.plan, (1, 1), (999_000, 1))
        add_scan = partial(planner.add_scan, angle_min=0, angle_increment=1e-9)
        refusal(add_scan, (0, 0, 0), np.broadcast_to(np.float32(1), 10**9))
        refusal(planner.add_points, (0, 0, 1), np.broadcast_to(np.float32(1), (10**9, 3)))
        refusal(planner.plan_through, (0, 0), repeat((0, 0)))
        refusal(planner.plan_to_nearest, (0, 0), repeat((0, 0)))
        refusal(planner.costs, [(0, 0)] * 10_000, [(0, 0)] * 10_000)
        refusal(planner.settings.updated, {"footprint": np.broadcast_to(1.0, (10**9, 2))})
        refusal(planner.settings.updated, {"footprint": "[0, 0], " * 10**6})
        long = Settings(footprint=[(51, 0), (0, 0.1), (0, -0.1)], motion_model="grid")
        refusal(planner.configure, long)
        assert planner.settings == Settings(deadline=0) and planner.grid.resolution == 0.05
        assert planner.plan((0.1, 0.1), (0.4, 0.4)).status is Status.OK
        assert far.plan((1, 1), (2, 1)).status is Status.OK
    """
    messages = run_capped(program)
    assert len(messages) == 15
    assert all("limit" in message for message in messages), messages


def test_a_map_of_10000_by_10000_plans_in_16_bytes_a_cell():
    program = """
        data = np.zeros((10_000, 10_000), np.int8)
        data[4900:5100, 5000] = 100
        planner = Planner(Settings(deadline=0, weight=1.5))
        cap(16 * data.size // 2**20)
        planner.set_map(Grid(data, 0.05))
        plan = planner.plan((1, 1), (499, 499))
        print(plan.status.name, plan.cells[-1], planner.first_invalid_pose(plan.poses))
    """
    assert run_capped(program) == ["OK [9980 9980] None"]


@pytest.mark.parametrize("smooth", [True, False])
def test_a_path_of_a_million_poses(smooth):
    data = floor(1501, 1500, np.s_[1::4, :-1], np.s_[3::4, 1:])  # One winding corridor.
    planner = Trial(data, 0.05, smooth=smooth).planner
    plan = planner.plan((0.025, 0.025), (0.025, 75.025))
    assert len(plan.poses) > 1_000_000
    assert plan.cost == pytest.approx((750 * 1501) * 0.05)
    assert planner.first_invalid_pose(plan.poses) is None
    assert not data[tuple((plan.poses[:, 1::-1] / 0.05).astype(int).T)].any()
