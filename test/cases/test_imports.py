"""Imports go one way, and only `ros` knows of ROS."""

import ast
import sys
from pathlib import Path

import pytest

import astar_planner

PACKAGE = Path(astar_planner.__file__).parent
MODULES = sorted(set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"})
# A part may import itself and the parts on later lines.
LAYERS = [
    {"ros", "cli"},
    {"demo"},
    {"navigation", "drawing", "parameter_file"},
    {"planner"},
    {"paths"},
    {"search"},
    {"maps"},
    {"jit"},
    {"kernel_cache", "text_files", "settings", "plan"},
    {"limits", "__version__"},
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}
LIBRARIES = {"astar_planner", "numba", "llvmlite", "numpy", "scipy", "PIL", "yaml", "tqdm"}


def imports_of(path):
    """Yield each imported name, split at its dots; those inside functions too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("path", MODULES, ids=lambda path: str(path.relative_to(PACKAGE)))
def test_a_module_imports_only_what_lies_below_it(path):
    part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
    assert part in DEPTH, f"give {part} a place in LAYERS"
    for top, *inner in imports_of(path):
        assert part == "ros" or top in LIBRARIES | sys.stdlib_module_names
        if top == "astar_planner" and inner[0] != part:
            assert DEPTH.get(inner[0], -1) > DEPTH[part], f"{part} imports {inner[0]}"
