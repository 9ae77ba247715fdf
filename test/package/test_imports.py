"""Imports go one way, never in a circle, and only the nodes know of ROS."""

import ast
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import astar_planner

PACKAGE = Path(astar_planner.__file__).parent
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted(PACKAGE.rglob("*.py"))
    if path != PACKAGE / "__init__.py"
}
# A part may import itself and the parts on later lines.
LAYERS = [
    {"demo"},
    {"ros", "cli"},
    {"runtime"},
    {"navigation", "control", "files"},
    {"planner"},
    {"queries", "drawing", "planner_map", "warm_up"},
    {"spaces"},
    {"search"},
    {"collision"},
    {"maps"},
    {"core"},
    {"__version__"},
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}
DEMO_NODES = {f"astar_planner.demo.{name}" for name in ("__main__", "recorder_node", "sim_node")}
LIBRARIES = {"astar_planner", "numba", "llvmlite", "numpy", "scipy", "PIL", "yaml", "tqdm"}


def imports_of(module):
    """Yield each imported name: those inside functions and under `TYPE_CHECKING` too."""
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def own_imports_of(module):
    """Return the package's modules that `module` imports."""
    names = (name if name in MODULES else name.rpartition(".")[0] for name in imports_of(module))
    return {name for name in names if name in MODULES}


@pytest.mark.parametrize("module", MODULES)
def test_a_module_imports_only_what_lies_below_it(module):
    part = module.split(".")[1]
    assert part in DEPTH, f"give {part} a place in LAYERS"
    for top, *inner in (name.split(".") for name in imports_of(module)):
        uses_ros = top not in LIBRARIES | sys.stdlib_module_names or inner[:1] == ["ros"]
        assert part == "ros" or module in DEMO_NODES or not uses_ros, f"{module} imports ROS"
        if top == "astar_planner" and inner[0] != part:
            assert DEPTH.get(inner[0], -1) > DEPTH[part], f"{part} imports {inner[0]}"


def test_no_modules_import_each_other_in_a_circle():
    try:
        TopologicalSorter({module: own_imports_of(module) for module in MODULES}).prepare()
    except CycleError as circle:
        pytest.fail(" <- ".join(circle.args[1]))
