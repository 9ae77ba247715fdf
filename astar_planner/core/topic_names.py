"""A setting that lists ROS topics."""

import re
from typing import Any

from astar_planner.core.limits import MAX_SENSOR_TOPICS

_TOPIC = re.compile(r"(~?/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)
_LONGEST_NAME = 200


def topic_names(value: Any, name: str) -> tuple[str, ...]:
    """Return a list of names, or text such as "scan" or "[front, rear]", as checked names.

    ROS reads an empty list as None, so its users often write `[""]`. Both mean no topics.
    """
    if isinstance(value, str):
        value = [part.strip(" '\"") for part in value.strip().strip("[]").split(",")]
    value = () if value is None else value
    if not isinstance(value, list | tuple) or not all(isinstance(part, str) for part in value):
        raise ValueError(f"{name} must be a list of topics, such as [scan], not {value!r:.80}")
    topics = tuple(dict.fromkeys(filter(None, value)))
    if len(topics) > MAX_SENSOR_TOPICS:
        raise ValueError(f"{name} has {len(topics):,} topics; the limit is {MAX_SENSOR_TOPICS}")
    for topic in topics:
        if len(topic) > _LONGEST_NAME:
            raise ValueError(
                f"{name} holds a name of {len(topic):,} characters; the limit is {_LONGEST_NAME}"
            )
        if not _TOPIC.fullmatch(topic):
            raise ValueError(f"{name} holds {topic!r:.80}, which is not a valid name for a topic")
    return topics
