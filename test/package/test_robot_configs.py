"""The robots in config/, on the example map."""

from pathlib import Path

import pytest

from astar_planner import Planner, Settings, Status, load_map
from astar_planner.core.gears import gears_of
from astar_planner.files.parameter_file import read_node_parameters, read_parameters

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(("name", "turns_on_the_spot"), [("trolley", True), ("forklift", False)])
def test_it_serves_any_node_and_turns_round_as_its_kind_does(name, turns_on_the_spot, caplog):
    file = ROOT / f"config/{name}.yaml"
    values = read_parameters(file)
    assert values == read_parameters(file, "/r1/other") == read_node_parameters(file, "r2", {})
    assert not caplog.messages
    planner = Planner(Settings(**values, deadline=0))
    planner.set_map(load_map(ROOT / "examples/maps/office.yaml"))
    assert planner.plan((1.5, 1.5, 0), (18.5, 10.5, 1.57)).status is Status.OK
    gears = gears_of(planner.plan((9.0, 5.8, 0), (9.0, 5.8, 3.14)).poses)
    assert set(gears) == ({0} if turns_on_the_spot else {-1, 1})
