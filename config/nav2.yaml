# The planner node beside Nav2. planner.yaml lists every parameter; docs/nav2.md explains these.
/**/astar_planner:
  ros__parameters:
    map_type: costmap             # Already inflated: the footprint is tuned in Nav2's costmap.
    robot_radius: 0.22            # The same as the costmap's. It serves the way out, unknown space and headings.
    pose_source: tf
    robot_base_frame: base_link   # The same as the global costmap's.
    use_goal_pose: false          # Nav2 takes the goals, and asks this node for paths.
    planner_id: GridBased         # The name that the behaviour trees ask for.
    allow_unknown: true
    goal_tolerance: 0.5           # As in Nav2's sample parameters.
    cost_travel_multiplier: 2.0
