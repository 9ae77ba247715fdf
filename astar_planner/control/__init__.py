"""The follower: from a path, a pose and sensor readings to a velocity. It needs no ROS or map."""
