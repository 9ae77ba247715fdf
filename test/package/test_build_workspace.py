import runpy
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).parents[2]
SCRIPT = ROOT / "scripts" / "build_workspace.py"


def refusal(folder, *python_options):
    command = [sys.executable, *python_options, SCRIPT]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert not (folder / ".venv").exists()
    return result.stderr


def test_it_installs_the_numba_of_setup_py_and_keeps_the_systems_numpy():
    requirements = runpy.run_path(str(SCRIPT))["requirements"]()
    assert any(name.startswith("numba>=") for name in requirements)
    assert f"numpy=={version('numpy')}" in requirements


def test_it_refuses_a_folder_that_is_no_workspace(tmp_path):
    assert "run this in the workspace" in refusal(tmp_path)


def test_it_asks_for_rosdep_where_the_system_has_no_numpy(tmp_path):
    (tmp_path / "src").mkdir()
    assert "rosdep install" in refusal(tmp_path, "-I", "-S")
