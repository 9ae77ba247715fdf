# Every setting, at its default. docs/tuning.md says which one to change for which symptom.
/**/astar_planner:
  ros__parameters:
    # The search
    algorithm: astar              # The search to run. (astar, dijkstra, greedy, jps)
    heuristic: auto               # The estimate of the cost to go; auto is the tightest admissible one at hand. (auto, octile, euclidean, manhattan, chebyshev, landmarks, hierarchical)
    weight: 1.0                   # The path may cost this many times the least. 1 is optimal; 1.1 is faster.
    deadline: 0.1                 # Seconds of wall time for one planning call; 0 is no limit.
    incremental: true             # Repair with D* Lite instead of searching again.
    connectivity: 8               # Neighbours of a cell. (4, 8)
    lattice_weight: 1.2           # With headings, the search's weight is the larger of this and weight.

    # The robot
    robot_radius: 0.22            # The robot's radius in metres.
    footprint: ""                 # The robot's outline as [[x, y], ...] in metres. It replaces robot_radius.
    footprint_padding: 0.01       # Metres that are added all round the footprint.
    minimum_turning_radius: 0.0   # The radius of the tightest turn in metres; 0 turns on the spot.
    allow_reversing: false        # With headings, whether the robot may drive backward.
    reverse_penalty: 2.0          # The factor on a distance that is driven backward.
    turn_cost: 0.2                # With headings, the metres that one radian of turning is worth.
    motion_model: auto            # lattice plans with headings; auto does so if there is a footprint or a turning radius. (auto, grid, lattice)

    # Costs
    map_type: auto                # occupancy is inflated here; costmap is Nav2's, already inflated; auto goes by the topic. (auto, occupancy, costmap)
    occupied_threshold: 51        # In raw maps and keepout masks, this value and above is an obstacle.
    allow_unknown: true           # Whether unknown cells can be crossed.
    unknown_cost: 252.0           # The cost of an unknown cell; 252 makes unknown space a last resort.
    inflation_radius: -1.0        # Metres from an obstacle out to which cells cost more; -1 suits it to the robot's size.
    cost_scaling_factor: 3.0      # How fast that cost decays, per metre.
    cost_travel_multiplier: 2.0   # How much cell cost matters against distance.

    # The path
    goal_tolerance: 0.25          # Metres that a blocked or shut-in goal may be moved.
    smooth: true                  # Remove the grid's zigzags and round the corners.
    pose_spacing: 0.05            # Metres between poses.

    # Following a goal
    xy_goal_tolerance: 0.15       # Metres from the goal within which it is reached.
    yaw_goal_tolerance: 0.25      # Radians from the goal's yaw within which it is reached.
    switch_margin: 0.05           # The share of cost that a new route must save; of 10 m only, to clear a near miss.
    goal_timeout: 0.0             # Seconds without a path after which the goal is dropped; 0 is never.

    # Where the robot is
    pose_source: auto             # Where the robot's pose comes from; auto takes the first of the others at hand. (auto, tf, odom, initialpose)
    robot_base_frame: base_link   # The robot's frame in TF.
    transform_tolerance: 1.0      # Seconds after which a transform or odometry is stale.

    # Sensors
    scan_topics: [scan]           # The topics of LaserScan messages. [""] is none.
    cloud_topics: [""]            # The topics of PointCloud2 messages. [""] is none.
    obstacle_max_range: 4.0       # Metres out to which a sensor marks obstacles.
    raytrace_max_range: 5.0       # Metres out to which a sensor clears marks.
    min_obstacle_height: 0.05     # Metres above the robot's frame from which a cloud marks.
    max_obstacle_height: 2.0      # Metres above the robot's frame up to which a cloud marks.
    obstacle_lifetime: 60.0       # Seconds after which an unseen mark goes, unless it is near the robot; 0 is never.
    sensor_timeout: 1.0           # Seconds of silence from a sensor after which the robot stops.
    plan_beyond_map: false        # The node treats what lies past the map's edge as unknown space. For SLAM.

    # The follower
    max_linear_vel: 0.25          # The top speed in metres a second.
    max_angular_vel: 1.0          # The fastest turn in radians a second.
    max_linear_accel: 1.0         # Metres a second squared, for speeding up and for braking.
    max_angular_accel: 3.0        # Radians a second squared, likewise.
    cmd_vel_type: auto            # The message on cmd_vel; auto takes the type of whoever subscribes. (auto, twist, twist_stamped)

    # Services, actions and Nav2
    max_planning_time: 5.0        # Seconds for one service or action request; 0 is no limit.
    planner_id: GridBased         # The name that action goals may ask for.
    follow_path: false            # Send the path to a Nav2 controller server.
    controller_id: ""             # The controller to ask for; empty is the server's only one.
    goal_checker_id: ""           # The goal checker to ask for, likewise.
    progress_checker_id: ""       # The progress checker to ask for, likewise.
    path_handler_id: ""           # The path handler to ask for, likewise; since Lyrical.

    # Start-up
    use_goal_pose: true           # Take goals from goal_pose. Read at start-up only.
    autostart: true               # Configure and activate unasked. Read at start-up only.
