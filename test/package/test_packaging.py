import ast
import sys
from pathlib import Path
from xml.etree import ElementTree

import astar_planner

ROOT = Path(__file__).parents[2]
MANIFEST = ElementTree.parse(ROOT / "package.xml")
# Where a module's rosdep key is neither its name nor python3- and its name.
KEYS = {"PIL": "python3-pil", "llvmlite": "python3-numba"}


def imported_packages(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.split(".")[0]


def test_the_manifest_and_the_library_give_one_version():
    assert MANIFEST.findtext("version") == astar_planner.__version__


def test_the_manifest_names_everything_that_is_imported():
    files = [*ROOT.glob("astar_planner/**/*.py"), *ROOT.glob("launch/*.py")]
    imported = {package for file in files for package in imported_packages(file)}
    declared = {key.text for key in MANIFEST.iter("exec_depend")}
    needed = imported - sys.stdlib_module_names - {"astar_planner"}
    assert "numba" in needed
    assert not {name for name in needed if not {KEYS.get(name, name), f"python3-{name}"} & declared}


def test_rosdep_installs_numba_only_where_ubuntu_has_one_that_works():
    (numba,) = (key for key in MANIFEST.iter() if key.text == "python3-numba")
    assert numba.get("condition") == "$ROS_DISTRO == lyrical"
