"""Generate test/interfaces into the running environment, whose ROS wheels lack those packages.

Usage: python scripts/generate_interfaces.py jazzy|kilted
"""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from shutil import which
from tempfile import TemporaryDirectory

FIXTURES = Path(__file__).resolve().parents[1] / "test" / "interfaces"
PACKAGES = ("map_msgs", "nav2_msgs")


def generate(package: str, release: str) -> None:
    environment = os.environ | {
        "AMENT_PREFIX_PATH": sys.prefix,
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
    }
    with TemporaryDirectory() as build:
        configure = [
            *("cmake", "-S", FIXTURES / package, "-B", build, "-G", "Ninja"),
            f"-DCMAKE_PREFIX_PATH={sys.prefix}",
            f"-DCMAKE_INSTALL_PREFIX={sys.prefix}",
            f"-DPython3_EXECUTABLE={sys.executable}",
            f"-DRELEASE={release}",
            "-DBUILD_TESTING=OFF",
        ]
        for command in (configure, ["cmake", "--build", build, "--target", "install"]):
            step = subprocess.run(command, env=environment, capture_output=True, text=True)
            if step.returncode:
                sys.exit(f"{step.stdout}{step.stderr}Could not generate {package}.")


def main(release: str) -> None:
    headers = Path(sysconfig.get_path("include"), "Python.h")
    if not (which("cc") and which("c++") and headers.is_file()):
        print(f"No C++ compiler or Python.h: tests that need {', '.join(PACKAGES)} will skip.")
        return
    for package in PACKAGES:
        print(f"Generating {package} for the tests", flush=True)
        generate(package, release)


if __name__ == "__main__":
    main(*sys.argv[1:])
