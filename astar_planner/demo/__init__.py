"""A simulated robot and its world. Nothing here needs ROS."""
