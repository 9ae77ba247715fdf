from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from astar_planner import Settings
from astar_planner.files.parameter_file import read_parameters

ROOT = Path(__file__).parents[2]


def test_the_parameter_file_lists_every_setting_at_its_default():
    assert read_parameters(ROOT / "config/planner.yaml") == asdict(Settings())


def test_the_manual_names_every_setting():
    manual = (ROOT / "docs/ros.md").read_text()
    assert [name for name in asdict(Settings()) if f"`{name}`" not in manual] == []


def test_numpys_scalars_become_plain_values():
    settings = Settings(smooth=np.False_, weight=np.float32(2), connectivity=np.int8(4))
    assert repr(settings) == repr(Settings(smooth=False, weight=2.0, connectivity=4))


def test_the_robots_frame_needs_a_name():
    with pytest.raises(ValueError, match="robot_base_frame"):
        Settings(robot_base_frame="/")


@pytest.mark.parametrize(
    ("text", "topics"),
    [("[a, /b/c, a]", ("a", "/b/c")), ("a", ("a",)), ("[]", ()), ('[""]', ()), ("", ())],
)
def test_topics_are_a_list_or_one_name_or_none(tmp_path, text, topics):
    file = tmp_path / "params.yaml"
    file.write_text(f"/**:\n  ros__parameters:\n    scan_topic: other\n    scan_topics: {text}\n")
    assert read_parameters(file) == {"scan_topics": topics}
    assert Settings(scan_topics=text).scan_topics == topics


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"scan_topics": ["my scan"]}, "not a valid name"),
        ({"cloud_topics": [f"points{i}" for i in range(33)]}, "the limit is 32"),
        ({"scan_topics": ["a" * 201]}, "the limit is 200"),
        ({"scan_topics": [1]}, "list of topics"),
        ({"cloud_topics": ["scan"]}, "in both"),
        ({"min_obstacle_height": 3.0}, "above max_obstacle_height"),
    ],
)
def test_sensor_settings_that_cannot_work_are_refused(changes, words):
    with pytest.raises(ValueError, match=words):
        Settings(**changes)
