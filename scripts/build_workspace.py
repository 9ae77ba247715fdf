"""Run `colcon build` with a Python that has Numba. Any arguments are passed on to colcon.

Run this in the workspace, with ROS 2 sourced. It makes `.venv` there, which sees the system's
packages and changes none. colcon writes that Python into the executables, so nobody activates it.
"""

import ast
import subprocess
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
PYTHON = ".venv/bin/python"
_SYSTEM_PACKAGES = {
    "numpy": "run `rosdep install --from-paths src --ignore-src -y` first",
    "colcon": "install python3-colcon-common-extensions",
}


def main() -> None:
    if not Path("src").is_dir():
        sys.exit(f"error: run this in the workspace, the folder that holds src/, not {Path.cwd()}")
    for module, remedy in _SYSTEM_PACKAGES.items():
        if find_spec(module) is None:
            sys.exit(f"error: {sys.executable} has no {module}. Use ROS 2's Python, and {remedy}.")
    if not Path(".venv/bin/pip").exists():
        _run(sys.executable, "-m", "venv", "--system-site-packages", ".venv")
    print("Installing Numba in .venv, unless it is there.", flush=True)
    _run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *requirements())
    _run(PYTHON, "-m", "colcon", "build", *sys.argv[1:])


def requirements() -> list[str]:
    nodes = ast.walk(ast.parse((CHECKOUT / "setup.py").read_text()))
    (listed,) = (
        n.value for n in nodes if isinstance(n, ast.keyword) and n.arg == "install_requires"
    )
    # ROS's messages and the system's SciPy are built against the system's NumPy, so that one stays.
    # Numba does not import beside the system's old coverage.
    return [*ast.literal_eval(listed), f"numpy=={version('numpy')}", "coverage>=7.6.1"]


def _run(*command: str) -> None:
    """End if the command fails. It has said why."""
    if code := subprocess.call(command):
        sys.exit(code)


if __name__ == "__main__":
    main()
