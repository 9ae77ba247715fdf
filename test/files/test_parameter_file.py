from pathlib import Path

import pytest

from astar_planner import Settings
from astar_planner.core.footprint import outline_of
from astar_planner.files.parameter_file import (
    read_follower_parameters,
    read_node_parameters,
    read_parameters,
)

BODY = "{weight: 2, heuristic: octile, smooth: false, pose_spacing: 0.05}"
VALUES = {"weight": 2, "heuristic": "octile", "smooth": False, "pose_spacing": 0.05}


def section(name="astar_planner", body=BODY):
    return f"{name}:\n  ros__parameters: {body}\n"


@pytest.fixture
def read(tmp_path):
    def read(text, node=None):
        (tmp_path / "my params.yml").write_bytes(text.encode())
        return read_parameters(tmp_path / "my params.yml", node)

    return read


@pytest.mark.parametrize(
    "text",
    [
        *map(section, ["astar_planner", "/astar_planner", "/**", "/*", "/**/astar_planner"]),
        *map(section, ["/r1/astar_planner", "/r1/**", "/*/astar_planner"]),
        f"r1:\n  astar_planner:\n    ros__parameters: {BODY}",
        "\ufeff" + section().replace("\n", "\r\n"),
        section(body='{Weight: "2.0", heuristic: Octile, smooth: "False", pose_spacing: 5e-2}'),
        section(body=BODY.replace("{", "{use_sim_time: true, qos_overrides: {/plan: {depth: 1}},")),
        section("amcl", "{weight: 9, x: [1], x: 2}") + section() + "a: {a: {ros__parameters: {}}}",
        section("/**", "{weight: 5, smooth: no}")
        + section(body=BODY.replace("smooth: false,", "")),
        section("/r1/astar_planner") + section("/r2/astar_planner"),
        section() + section(),
    ],
)
def test_every_way_to_write_the_same_settings(read, text):
    assert read(text) == VALUES


@pytest.mark.parametrize(
    "text",
    [
        '"[[0.5, 0], [-0.5, 0.3], [-0.5, -0.3]]"',
        "[[.5,0],[-5e-1,+0.3],['-0.5',-0.30],]",
        "\n      - [0.5, 0]\n      - [-0.5, 0.3]\n      - - -0.5\n        - -0.3",
        ">\n      [ [0.5, 0],\n        [-0.5, 0.3], [-0.5, -0.3] ]",
    ],
)
def test_every_way_to_write_a_footprint(read, text):
    footprint = read(section(body=f"\n    footprint: {text}"))["footprint"]
    assert outline_of(footprint) == ((0.5, 0), (-0.5, 0.3), (-0.5, -0.3))


def test_a_later_section_wins_as_in_ros(read):
    assert read(section() + section("/**", "{weight: 3}"))["weight"] == 3


def test_robots_that_differ_need_the_node_named(read):
    text = section("/**") + section("/r1/astar_planner", "{weight: 3}") + section("/r2/*", "{}")
    with pytest.raises(ValueError, match="differ for /r1/astar_planner, /r2/astar_planner"):
        read(text)
    assert read(text, "/r1/astar_planner") == VALUES | {"weight": 3}
    assert read(text, "r2/astar_planner") == VALUES


def test_what_all_nodes_are_given_may_be_meant_for_others(read, caplog):
    assert read(section("/**", "{plugins: [1, 2]}") + section()) == VALUES
    assert "Ignored 'plugins'" in caplog.text


def test_a_word_that_only_looks_like_a_setting_is_another_nodes(read):
    assert read(section("/**", "{height: 3}") + section()) == VALUES


def test_a_node_that_only_looks_like_the_planner_is_another_node(read):
    assert read(section("/**") + section("theta_star_planner", "{weight: 3}")) == VALUES


def test_a_no_break_space_in_a_comment_or_in_quotes_does_no_harm(read):
    assert read("# 5\xa0cm\n" + section("amcl", "{name: 'a:\xa0b'}") + section()) == VALUES


def test_a_renamed_node(read):
    assert read(section("global_planner"), "global_planner") == VALUES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{}", "must stand under 'astar_planner:'"),
        ("weight: 2", "line 1: 'weight' must be indented under"),
        (section().replace("__", "_"), "'ros__parameters:'"),
        (section() + "  weight: 3", "line 3: 'weight' must be indented under"),
        (section("amcl"), "no section for /astar_planner, only for /amcl"),
        (section("/**") + section("astar_planer"), "'astar_planer' is not 'astar_planner'"),
        (section(body="{wieght: 2.0}"), "did you mean 'weight'"),
        (section("/**", "{wieght: 2.0}"), "did you mean 'weight'"),
        (section(body="{plugins: 1}"), "'plugins' is not a setting"),
        (section(body="{footprint: 1}"), r"footprint must be \[x, y\] pairs"),
        (section(body="{footprint: [1, 2]}"), "line 2: each corner of footprint must be a list"),
        (section(body="{footprint: [[0,5, 0,3]]}"), "line 2: .* has 4 numbers"),
        (section(body="{footprint: [[1, 1], [1, a]]}"), "footprint must be a number, not 'a'"),
        (section(body=f"{{footprint: [&a [1, 1]{', *a' * 128}]}}"), "limit of 128 corners"),
        (section(body="{heuristic: octil}"), "heuristic .*did you mean 'octile'"),
        (section(body="{weight: 2, weight: 3}"), "weight is given twice, as 2 and as 3"),
        (section() + section(body="{weight: 3}"), "weight is given twice"),
        (section(body="{weight: '1,5'}"), "weight must be a number.*point"),
        (section(body="{weight: true}"), "weight must be a number"),
        (section(body="{weight: [2]}"), "weight must be a single value"),
        (section(body="{weight: 0.5}"), "weight must be from 1"),
        (section(body="{smooth: maybe}"), "smooth must be true or false"),
        ("a: &a {b: *a}", "alias"),
        (section(body="\n    weight:\xa02"), "line 3 holds a no-break space"),
        (section(body="\n\xa0\xa0\xa0\xa0weight: 2"), "line 3 holds a no-break space"),
    ],
)
def test_a_fault_names_the_file_and_the_cause(read, text, cause):
    with pytest.raises(ValueError, match=f"my params.yml: .*{cause}"):
        read(text)


@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        ({"astar_planner": 2}, 2),
        ({"/r1/astar_planner": 2}, 2),
        ({"/r1/astar_planner": 2, "/r2/astar_planner": 3}, 3),
        ({"/**/astar_planner": 2, "/r1/astar_planner": 3}, 2),
        ({"/**/astar_planner": 2, "astar_planner": 3}, 3),
        ({"/r1/**": 2, "/r2/**": 3}, 3),
    ],
)
def test_which_section_a_launched_node_in_r2_gets(tmp_path, weights, expected):
    file = tmp_path / "robots.yaml"
    file.write_text("".join(section(name, f"{{weight: {w}}}") for name, w in weights.items()))
    assert read_node_parameters(file, "/r2", {}) == {"weight": expected}


def test_a_launched_node_that_is_none_of_the_files_robots_is_refused(tmp_path):
    file = tmp_path / "robots.yaml"
    file.write_text(section("/r1/astar_planner") + section("/r2/astar_planner", "{weight: 3}"))
    with pytest.raises(ValueError, match="differ for /r1/astar_planner, /r2/astar_planner"):
        read_node_parameters(file, "r3", {})


def test_a_launched_node_also_gets_ross_own_parameters(tmp_path):
    file = tmp_path / "robot.yaml"
    qos = "qos_overrides: {/plan: {publisher: {depth: 5, reliability: reliable}}}"
    file.write_text(section("/**", f"{{use_sim_time: $(var sim), {qos}}}") + section())
    assert read_node_parameters(file, "r1", {"use_sim_time": True}) == VALUES | {
        "use_sim_time": True,
        "qos_overrides./plan.publisher.depth": 5,
        "qos_overrides./plan.publisher.reliability": "reliable",
    }
    with pytest.raises(ValueError, match="use_sim_time must be true or false"):
        read_node_parameters(file, "r1", {})


def test_the_nodes_own_file_gives_the_defaults():
    values = read_parameters(Path(__file__).parents[2] / "config/planner.yaml")
    assert "weight" in values
    assert Settings().updated(values) == Settings()


@pytest.mark.parametrize(
    ("sections", "namespace", "speed"),
    [
        ({"astar_follower": 0.5}, "r1", 0.5),
        ({"/**/astar_follower": 0.5, "/**": 0.1}, "r1", 0.5),
        ({"/**": 0.1, "/r1/astar_follower": 0.5, "/r2/astar_follower": 0.7}, "r1", 0.5),
        ({"/**": 0.1, "/r2/astar_follower": 0.7}, "r1", 0.1),
        ({"/r1/astar_planner": 0.1, "/r1/astar_follower": 0.5}, "r5", 0.5),
        ({"astar_planner": 0.1}, "", 0.1),
    ],
)
def test_the_followers_own_section_wins(tmp_path, sections, namespace, speed):
    file = tmp_path / "robot.yaml"
    lines = (f"{n}: {{ros__parameters: {{max_linear_vel: {v}}}}}\n" for n, v in sections.items())
    file.write_text("".join(lines))
    shared = read_node_parameters(file, namespace, {})
    assert shared | read_follower_parameters(file, namespace) == {"max_linear_vel": speed}


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ("astar_folower: {ros__parameters: {max_linear_vel: 0.1}}", "not 'astar_follower'"),
        ("astar_follower: {ros__parameters: {max_liner_vel: 0.1}}", "mean 'max_linear_vel'"),
    ],
)
def test_a_misspelt_limit_of_the_follower_is_refused(tmp_path, section, cause):
    file = tmp_path / "robot.yaml"
    file.write_text(f"astar_planner: {{ros__parameters: {{weight: 2}}}}\n{section}")
    with pytest.raises(ValueError, match=cause):
        read_follower_parameters(file, "")
