# The round robot of demo.launch.py, which is brisker than the defaults allow.
/**:
  ros__parameters:
    max_linear_vel: 1.0
    max_angular_vel: 1.5
