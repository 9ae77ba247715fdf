"""The ROS 2 shell round the planner. No other package imports ROS."""
