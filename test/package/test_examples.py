import re
import runpy
from pathlib import Path

from astar_planner import Status
from astar_planner.navigation.status_report import NodeState

ROOT = Path(__file__).parents[2]


def output_of(name, capsys):
    runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
    return capsys.readouterr().out


def test_plan_and_repair(capsys):
    first, blocked, second = output_of("plan_and_repair.py", capsys).splitlines()
    assert first.startswith("first plan: OK")
    assert 80 < int(blocked.split()[-1]) < 120
    assert second.startswith("repair: OK")
    assert int(second.split()[-2]) < int(first.split()[-2]) * 2 / 3


def test_waypoint_graph(capsys):
    assert output_of("waypoint_graph.py", capsys) == "dock -> aisle 1 -> aisle 2 -> packing: 22 m\n"


def test_sliding_puzzle(capsys):
    assert output_of("sliding_puzzle.py", capsys).startswith("31 moves")  # The hardest there is.


def test_the_library_manuals_programs_run(monkeypatch):
    monkeypatch.chdir(ROOT)
    programs = re.findall(r"```python\n(.*?)```", Path("docs/library.md").read_text(), re.DOTALL)
    names = {}
    exec("\n".join(programs), names)
    assert names["plan"].status.name == "OK"
    assert names["route"].path == ["S", "B", "G"]


def test_the_programs_for_many_goals_run(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    text, names = Path("docs/many-goals.md").read_text(), {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), names)
    assert (names["patrol"].status.name, names["plan"].status.name) == ("OK", "NO_PATH")
    assert "The widest way narrows" in capsys.readouterr().out


def test_tuning_has_an_entry_for_each_failure_state():
    text = (ROOT / "docs/tuning.md").read_text()
    symptoms = " ".join(re.findall(r"^\| (.*?) \|", text, re.MULTILINE))
    failures = {state.name for state in (*Status, *NodeState)} - {"OK", "IDLE", "PLANNING"}
    assert [name for name in failures if f"`{name}`" not in symptoms] == []
