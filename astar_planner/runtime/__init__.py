"""What the planner node does, without ROS. Start at `planner_runtime.py`."""
