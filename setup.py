"""The package's metadata. It stays here because colcon cannot read it from pyproject.toml."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

manifest = ElementTree.parse("package.xml")
name = manifest.findtext("name")


def shared(folder):
    """Install a folder's files where `ros2 launch` and Nav2 look for them."""
    return f"share/{name}/{folder}", sorted(map(str, Path(folder).glob("*.*")))


def pins(file):
    return [line for line in file.read_text().splitlines() if not line.startswith("#")]


setup(
    name=name,
    version=manifest.findtext("version"),
    description=manifest.findtext("description"),
    maintainer=manifest.findtext("maintainer"),
    maintainer_email=manifest.find("maintainer").get("email"),
    license=manifest.findtext("license"),
    packages=find_packages(include=[name, f"{name}.*"]),
    package_data={name: ["py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{name}"]),
        (f"share/{name}", ["package.xml"]),
        shared("launch"),
        shared("config"),
        shared("behavior_trees"),
    ],
    python_requires=">=3.10",
    classifiers=[f"Programming Language :: Python :: 3.{minor}" for minor in range(10, 15)],
    # Numba 0.58.0 claims to work with Humble's NumPy 1.21, and does not import beside it.
    # The kernels rest on details of Numba, so its upper bound is the newest version tested.
    install_requires=[
        "numba>=0.57,!=0.58.0,<0.69",
        "numpy",
        "pillow>=10.1",
        "pyyaml",
        "scipy",
        "tqdm",
    ],
    extras_require={
        "test": ["hypothesis", "pytest>=7", "shapely>=2"],
        "dev": [
            "coverage>=7.10",
            "mypy~=2.5.0",
            "ompl",
            "ruff~=0.17.8",
            "types-PyYAML",
            "types-tqdm",
        ],
        "bench": ["ir-sim", "matplotlib", "pyastar2d", "w9-pathfinding"],
        # `jazzy` and `kilted` bring ROS 2 itself, to a machine that has none.
        **{file.stem: pins(file) for file in Path("scripts/wheels").glob("*.txt")},
    },
    entry_points={
        "console_scripts": [
            "astar-planner = astar_planner.cli:main",
            "follower_node = astar_planner.ros.follower_main:main",
            "planner_node = astar_planner.ros.planner_main:main",
            "sim_node = astar_planner.demo.sim_node:main",
        ]
    },
)
