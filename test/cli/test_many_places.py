"""Waypoints, masks, bare images, tables of costs, and the explanation of NO_PATH."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageColor

from astar_planner import Planner, Settings, load_map
from astar_planner.cli import main
from astar_planner.drawing.styles import BOTTLENECK, PATH, WAYPOINT

MAP = "room.png --resolution 0.1"
PLAN = f"plan {MAP} --start 0.85 1.05 --goal 5.15 1.05"


def save(name, where, grey):
    greys = np.full((30, 60), 254, np.uint8)
    greys[where] = grey
    Image.fromarray(greys).save(name)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """A room of 6 x 3 m, split by a wall with a door of 0.7 m."""
    monkeypatch.chdir(tmp_path)
    save("room.png", np.s_[np.r_[:5, 12:30], 30], 0)


@pytest.fixture
def run(capsys):
    return lambda arguments: (main(arguments.split()), *capsys.readouterr())


def shows(picture, style):
    return (np.asarray(picture) == ImageColor.getrgb(style.colour)).all(axis=2)[:-40].any()


def test_a_bare_image_loads_by_map_savers_thresholds():
    save("greys.png", np.s_[-1, :3], (0, 205, 80))
    grid = load_map("greys.png", resolution=0.05)
    assert (grid.data[0, :4].tolist(), grid.resolution) == ([100, -1, 100, 0], 0.05)
    with pytest.raises(ValueError, match="resolution"):
        load_map("greys.png", resolution=-1)


def test_a_plan_is_drawn_with_one_call():
    planner = Planner(Settings(deadline=0))
    planner.set_map(load_map("room.png", resolution=0.1))
    picture = planner.draw(planner.plan_through((1, 1), [(2, 2), (5, 1)]))
    assert picture._repr_png_().startswith(b"\x89PNG")
    assert (shows(picture, PATH), shows(picture, WAYPOINT)) == (True, True)
    assert not shows(planner.draw(planner.plan((1, 1), (9, 9))), PATH)


def test_via_is_passed_in_order(run):
    code, out, _ = run(f"{PLAN} --via 4.5 2.2 --via 1 2 --json")
    plan = json.loads(out)
    places = [plan["poses"][index][:2] for index in plan["waypoint_indices"]]
    assert (code, places) == (0, [[4.5, 2.2], [1, 2], [5.15, 1.05]])


def test_no_path_is_explained_and_drawn(run):
    code, out, _ = run(f"{PLAN} --via 1 2 --set robot_radius=0.4 --picture why.png")
    assert code == 1
    assert "narrows to 0.70 m at (3.05, 2.15); a robot_radius of 0.34 would pass" in out
    assert shows(Image.open("why.png"), BOTTLENECK)
    assert run(f"{PLAN} --set robot_radius=0.34")[0] == 0
    plan = json.loads(run(f"{PLAN} --set robot_radius=0.4 --json")[1])
    assert plan["bottleneck"] == pytest.approx({"x": 3.05, "y": 2.15, "radius": 0.35}, abs=1e-4)


def test_both_masks_apply(run):
    def cost(options):
        return json.loads(run(f"{PLAN} --json {options}")[1])["cost"]

    save("slow.png", np.s_[:, 40:45], 60)
    assert cost("--cost-mask slow.png") > cost("") + 0.3
    code, out, _ = run(f"{PLAN} --keepout slow.png")
    assert (code, "There is a way without the keepout mask." in out) == (1, True)
    assert "own image" in run(f"{PLAN} --keepout slow.png --picture slow.png")[2]
    Image.new("L", (5, 5)).save("small.png")
    assert "5 x 5 pixels" in run(f"{PLAN} --cost-mask small.png")[2]


def test_costs_prints_a_table_whose_names_stay_text(run):
    Path("places.csv").write_text('name,x,y\n"a, ""b""",0.85,1.05\n=1+1,5.15,1.05\n007,99,0\n')
    code, out, err = run(f"costs {MAP} --places places.csv")
    header, *rows = csv.reader(out.splitlines())
    assert (code, header) == (0, ["from", 'a, "b"', "'=1+1", "007"])
    assert [row[0] for row in rows] == header[1:]
    cost = json.loads(run(f"{PLAN} --json")[1])["cost"]
    assert [*map(float, rows[0][1:])] == pytest.approx([0, cost, np.inf], abs=1e-3)
    assert "'007': The start (99.00, 0.00) is outside the map" in err
    code, _, err = run(f"costs {MAP} --places places.csv --set minimum_turning_radius=1")
    assert (code, "motion_model" in err) == (2, True)
