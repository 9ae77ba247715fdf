# A small forklift that steers like a car. docs/robots.md explains these.
/**:
  ros__parameters:
    # Round the middle of the axle that does not steer: a body 0.7 m wide, and forks that reach 1.2 m.
    footprint: "[[1.2, 0.25], [1.2, -0.25], [0.5, -0.25], [0.5, -0.35], [-0.3, -0.35], [-0.3, 0.35], [0.5, 0.35], [0.5, 0.25]]"
    minimum_turning_radius: 0.8   # Neither a path nor the follower turns more tightly.
    allow_reversing: true
    reverse_penalty: 2.0
