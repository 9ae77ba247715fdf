"""The parts of the planner node that need ROS 2. What it does without ROS is in `runtime/`."""
