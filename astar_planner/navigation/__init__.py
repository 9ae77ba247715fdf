"""What the node decides, in plain Python: no ROS and no threads."""
