# For a map that SLAM is still making. planner.yaml lists every parameter; docs/sensors.md explains these.
/**:
  ros__parameters:
    plan_beyond_map: true         # The goal and the robot may be past the map's edge.
    unknown_cost: 100.0           # A metre of unknown space costs 1.8 m: a plain price, not a last resort.
