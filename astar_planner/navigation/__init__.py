"""The decisions about routes and waypoints, in plain Python with no ROS and no threads."""
