"""A Nav2 parameter file with no section for the planner gives it the global costmap's values."""

import json
from math import hypot

import pytest

from astar_planner.files.parameter_file import read_parameters

LAYER = "{plugin: 'nav2_costmap_2d::InflationLayer', inflation_radius: 0.9, cost_scaling_factor: 4}"
BODY = f"robot_radius: 0.3, plugins: [static_layer, inflation_layer], inflation_layer: {LAYER}"
VALUES = {"robot_radius": 0.3, "inflation_radius": 0.9, "cost_scaling_factor": 4}
BOX = "[[0.5, 0.3], [0.5, -0.3], [-0.2, -0.3], [-0.2, 0.3]]"
ALIASES_OF_ALIASES = "a0: &a0 {x: 1}, " + ", ".join(
    f"a{n + 1}: &a{n + 1} {{x: *a{n}, y: *a{n}}}" for n in range(40)
)
OTHER_NODES = """\
bt_navigator:
  ros__parameters:
    default_nav_to_pose_bt_xml: $(find-pkg-share my_robot)/tree.xml
    odom_topic: <robot_namespace>/odom
local_costmap:
  local_costmap:
    ros__parameters: {robot_radius: 9.0, inflation_layer: {inflation_radius: 9.5}}
"""


def section(name, body):
    return f"{json.dumps(name)}:\n  ros__parameters: {{{body}}}\n"


def costmap(body=BODY, namespace=""):
    return section(f"{namespace}/global_costmap/global_costmap", body)


@pytest.fixture
def read(tmp_path):
    def read(text, *arguments, **options):
        (tmp_path / "nav2.yaml").write_text(OTHER_NODES + text, "utf-8")
        return read_parameters(tmp_path / "nav2.yaml", *arguments, **options)

    return read


FORMS = {
    "nested": f"global_costmap:\n  global_costmap:\n    ros__parameters: {{{BODY}}}",
    "under /**": f"/**:\n  global_costmap:\n    global_costmap:\n      ros__parameters: {{{BODY}}}",
    "one level": section("/**/global_costmap", BODY),
    **{
        f"namespace {name}": costmap(namespace=name)
        for name in ("/r1", "/a/b", "/**", "/*", "<robot_namespace>", "$(env ROBOT /r1)")
    },
    "robots alike": costmap(namespace="/r1") + costmap(namespace="/r2"),
    "beside /**": section("/**", "use_sim_time: true") + costmap(),
    "two sections": costmap(BODY.replace("0.3", "5"), "/**") + costmap("robot_radius: 0.3"),
    "a repeated key": costmap(f"robot_radius: 5, {BODY}"),
    "an empty footprint": costmap(f"{BODY}, footprint: '[]'"),
    "another layer name": costmap(f"robot_radius: 0.3, plugins: [margin], margin: {LAYER}"),
    "the default layers": costmap(
        "robot_radius: 0.3, inflation_layer: {inflation_radius: 0.9, cost_scaling_factor: 4}"
    ),
    "dotted names": costmap(
        "robot_radius: 0.3, plugins: [a], a.plugin: nav2_costmap_2d/InflationLayer, "
        "a.inflation_radius: 0.9, a.cost_scaling_factor: 4"
    ),
    "the widest layer in use": costmap(
        f"robot_radius: 0.3, plugins: [narrow, wide, disabled], wide: {LAYER}, "
        f"narrow: {LAYER.replace('0.9', '0.5')}, unlisted: {LAYER.replace('0.9', '3')}, "
        f"disabled: {LAYER.replace('0.9', '2, enabled: False')}"
    ),
    "a merge key": f"a:\n  ros__parameters: &common {{{BODY.replace('0.3', '5')}}}\n"
    + costmap("robot_radius: 0.3, <<: *common"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_size_and_the_inflation_and_says_so_once(read, caplog, form):
    assert read(FORMS[form]) == VALUES
    (message,) = caplog.messages
    assert "nav2.yaml" in message and "global_costmap" in message
    assert all(f"{name} {value}" in message for name, value in VALUES.items())


@pytest.mark.parametrize(
    ("body", "radius"),
    [
        (f"footprint: '{BOX}'", hypot(0.51, 0.31)),
        (f"footprint: {BOX}, footprint_padding: 0.", hypot(0.5, 0.3)),
        (f"footprint: ' {BOX}', footprint_padding: 0.1", hypot(0.6, 0.4)),
        ("footprint: '[[-.6, 0], [1e-1, .1], [.1, -.1]]', footprint_padding: 0.1", 0.7),
    ],
)
def test_a_footprint_wins_and_becomes_the_circle_round_its_padded_corners(
    read, caplog, body, radius
):
    assert radius <= read(costmap(f"{BODY}, {body}"))["robot_radius"] + 1e-9 < radius + 0.001
    assert "circumscribed radius of the footprint" in caplog.text


def test_padding_that_the_file_gives_also_widens_a_round_robot(read, caplog):
    assert read(costmap(f"{BODY}, footprint_padding: 0.05"))["robot_radius"] == 0.35
    assert "footprint_padding" in caplog.text


def test_an_inflation_radius_that_leaves_no_margin_is_not_taken(read, caplog):
    values = read(costmap(f"{BODY}, footprint: '[[1, 1], [1, -1], [-1, 0]]'"))
    assert "inflation_radius" not in values
    assert "no margin" in caplog.text
    assert "inflation_radius" not in read(costmap(), overrides={"robot_radius": 0.9})


def test_a_costmap_without_a_size_says_that_the_default_stays(read, caplog):
    assert read(costmap("plugins: [static_layer]")) == {}
    assert "robot_radius stays 0.22" in caplog.text


def test_settings_for_all_nodes_win_over_the_costmap(read, caplog):
    text = section("/**", "robot_radius: 0.4, weight: 2") + costmap()
    assert read(text) == VALUES | {"robot_radius": 0.4, "weight": 2}
    assert "robot_radius 0.3" not in caplog.text


def test_the_planners_own_footprint_wins_over_the_costmaps_size(read, caplog):
    inflation = {"inflation_radius": 0.9, "cost_scaling_factor": 4}
    assert read(section("/**", f"footprint: '{BOX}'") + costmap()) == inflation | {"footprint": BOX}
    text = costmap(f"{BODY}, footprint: <footprint>, footprint_padding: 0.5")
    assert read(text, overrides={"footprint": BOX}) == inflation | {"footprint": BOX}
    caplog.clear()
    assert read(costmap() + section("astar_planner", f"footprint: '{BOX}'")) == {"footprint": BOX}
    assert caplog.messages == []


@pytest.mark.parametrize("asked", [{"motion_model": "lattice"}, {"minimum_turning_radius": 1}])
def test_with_headings_the_footprint_and_its_padding_are_taken_as_they_are(read, caplog, asked):
    # The inflation reaches past the body's sides, though not past its corners.
    body = f"{BODY.replace('0.9', '0.55')}, footprint: '{BOX}', footprint_padding: 0.03"
    taken = {"footprint": BOX, "footprint_padding": 0.03, "inflation_radius": 0.55}
    assert read(costmap(body), overrides=asked) == taken | asked | {"cost_scaling_factor": 4}
    assert "footprint itself is used" in caplog.text and BOX in caplog.text
    assert read(costmap(body), overrides=asked | {"footprint": ""})["robot_radius"] == 0.625
    assert "footprint" not in read(costmap(body), overrides=asked | {"motion_model": "grid"})
    assert read(costmap(), overrides=asked) == VALUES | asked


def test_the_planners_own_section_stands_alone_but_a_missing_radius_is_pointed_out(read, caplog):
    assert read(costmap() + section("astar_planner", "robot_radius: 1")) == {"robot_radius": 1}
    assert caplog.messages == []
    assert read(costmap() + section("astar_planner", "weight: 2")) == {"weight": 2}
    assert "robot_radius stays 0.22" in caplog.text


def test_robots_that_differ_need_the_node_named(read):
    text = costmap(namespace="/r1") + costmap(BODY.replace("0.3", "0.5"), "/r2")
    with pytest.raises(ValueError, match="differ for /r1/astar_planner, /r2/astar_planner"):
        read(text)
    assert read(text, "/r2/astar_planner")["robot_radius"] == 0.5
    with pytest.raises(ValueError, match="no section for /r3/astar_planner"):
        read(text, "/r3/astar_planner")


def test_a_costmap_without_a_namespace_serves_every_robot_as_in_nav2s_launch_files(read):
    assert read(costmap(), "/r1/astar_planner") == VALUES


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("robot_radius: $(var radius)", r"robot_radius holds the placeholder '\$\(var radius\)'"),
        ("footprint: '[[<min_x>, 1], [1, 1], [0, 0]]'", "footprint holds the placeholder '<min_x"),
        ("inflation_layer: {inflation_radius: '${R}'}", "inflation_radius holds the placeholder"),
        ("footprint: '[[1, 1], [1, -1]]'", "footprint needs at least 3"),
        ("footprint: '[[1, 1], [1, -1], [0, 0]'", "footprint must be .x, y. pairs"),
        ("footprint: '[[1, 1], [1, -1], [0,5, 0]]'", "footprint must be .x, y. pairs"),
        ("footprint: '[[1, 1], [1, -1], [nan, 0]]'", "pairs of finite numbers"),
        ("robot_radius: '0,3'", "robot_radius must be a number"),
        ("plugins: inflation_layer", "plugins must be a list"),
        (ALIASES_OF_ALIASES, "aliases expand to over"),
    ],
)
def test_a_value_that_cannot_be_read_is_refused_with_the_cause(read, body, cause):
    with pytest.raises(ValueError, match=rf"nav2\.yaml: global_costmap: .*{cause}"):
        read(costmap(body))


def test_a_no_break_space_does_not_hide_a_value(read):
    with pytest.raises(ValueError, match="no-break space"):
        read(costmap(BODY.replace("radius: 0.3", "radius:\xa00.3")))


def test_an_override_gets_past_a_placeholder(read):
    text = costmap(f"{BODY}, footprint: <footprint>")
    assert read(text, overrides={"robot_radius": 0.3}) == VALUES
