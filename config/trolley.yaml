# A 1.0 x 0.6 m robot that turns on the spot about its centre. docs/robots.md explains these.
/**:
  ros__parameters:
    footprint: "[[0.5, 0.3], [0.5, -0.3], [-0.5, -0.3], [-0.5, 0.3]]"
    # It needs 1.2 m to turn, so it can leave a narrower dock or dead end only backward.
    # Turn this off if it cannot see behind itself, or if its controller does not reverse.
    allow_reversing: true
    reverse_penalty: 4.0          # Where there is room, it turns round for all but a short way.
