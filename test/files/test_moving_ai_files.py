import pytest

from astar_planner import load_map
from astar_planner.files.moving_ai import load_scenario

MAP = "type octile\nheight 2\nwidth 4\nmap\n.@GO\nTS.W\n"
CELLS = [[100, 0, 0, 100], [0, 100, 0, 100]]
SCENARIO = "version 1\n0\tmaps/dao/my room.map\t4\t2\t2\t0\t1\t1\t2.00000\n"


@pytest.mark.parametrize(
    "text",
    [
        MAP,
        "\ufeff" + MAP.replace("\n", " \r\n\r\n"),
        MAP.upper().rstrip(),
        MAP.replace("height 2\nwidth 4", "width\t4\nheight  2"),
    ],
)
def test_a_map_is_flipped_like_an_image(tmp_path, text):
    (tmp_path / "A.MAP").write_bytes(text.encode())
    grid = load_map(tmp_path / "A.MAP")
    assert (grid.data.tolist(), grid.resolution, grid.origin) == (CELLS, 1, (0, 0, 0))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("TS.W\n", "", "cut off: it has 1 of its 2 rows"),
        ("TS.W", "TS.", "line 6 has 3 cells"),
        ("TS.W", "TS.W\n....", "line 7 is one row too many"),
        ("TS.W", "TS#W", "line 6 holds '#'"),
        ("height 2\n", "", "no height"),
        ("height 2", "height two", "line 2 must be"),
        ("height 2", "height 0", "is empty"),
        ("height 2", "height 2\nheight 3", "given twice"),
        ("octile", "oct\xefle", "not UTF-8"),
    ],
)
def test_faults_in_a_map(tmp_path, old, new, cause):
    (tmp_path / "a.map").write_text(MAP.replace(old, new), "latin-1")
    with pytest.raises(ValueError, match=f"a.map: .*{cause}"):
        load_map(tmp_path / "a.map")


def scenario_from(folder, text):
    (folder / "my room.map").write_text(MAP)
    (folder / "a.scen").write_bytes(text.encode())
    return load_scenario(folder / "a.scen")


@pytest.mark.parametrize(
    "text",
    [SCENARIO, "\ufeff" + SCENARIO.replace("\t", "  ").replace("/", "\\").replace("\n", "\r\n")],
)
def test_queries_are_cell_centres_counted_from_the_top(tmp_path, text):
    scenario = scenario_from(tmp_path, text)
    (query,) = scenario.queries
    assert scenario.grid.data.tolist() == CELLS
    assert (query.line, query.start, query.goal) == (2, (2.5, 1.5), (1.5, 0.5))
    assert query.matches(2.004) and not query.matches(2.01)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version 1\n", "no queries"),
        (SCENARIO + "0 x 4 2", "line 3 must hold bucket"),
        (SCENARIO.replace("\t0\t", "\t-1\t"), "line 2 must hold bucket"),
        (SCENARIO.replace("2.00000", "2,0"), "length in line 2 must be a number"),
        (SCENARIO.replace("2.00000", "nan"), "finite"),
        (SCENARIO.replace("\t4\t", "\t5\t"), "is for 5 x 2 cells"),
        (SCENARIO.replace("\t0\t", "\t2\t"), "outside"),
        (SCENARIO.replace("my room", "lost"), "lost.map: No such file"),
        (SCENARIO + SCENARIO.replace("my", "your"), "line 4 names a second map"),
    ],
)
def test_faults_in_a_scenario(tmp_path, text, cause):
    with pytest.raises(ValueError, match=f"a.scen: .*{cause}"):
        scenario_from(tmp_path, text)
