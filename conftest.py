"""Child processes import this checkout, as the tests do, even where colcon has installed a copy."""

import os
from pathlib import Path

paths = [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
