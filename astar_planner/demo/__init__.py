"""The demo: a simulated robot and its world. Only `__main__` and the two nodes need ROS."""
