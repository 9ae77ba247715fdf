import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def output_of(name, capsys):
    runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
    return capsys.readouterr().out


@pytest.mark.heavy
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


@pytest.mark.heavy
def test_the_library_manuals_programs_run(monkeypatch):
    monkeypatch.chdir(ROOT)
    programs = re.findall(r"```python\n(.*?)```", Path("docs/library.md").read_text(), re.DOTALL)
    names = {}
    exec("\n".join(programs), names)
    assert names["plan"].status.name == "OK"
    assert names["route"].path == ["S", "B", "G"]
