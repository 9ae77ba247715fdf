"""The largest inputs accepted. Anything larger is refused before it is allocated."""

MAX_CELLS = 150_000_000
MAX_CELLS_BEYOND_MAP = 25_000_000
MAX_RADIUS_CELLS = 1_000
MAX_POSES = 5_000_000
# The follower takes in a path between two commands. This many poses delay it by about one period.
MAX_FOLLOWED_POSES = 100_000
MAX_WAYPOINTS = 1_000
MAX_PLACES, MAX_TABLE_ENTRIES = 10_000, 4_000_000
MAX_REQUESTS_WAITING = 1_000
MAX_BEAMS, MAX_CLOUD_POINTS, MAX_SENSOR_TOPICS = 100_000, 5_000_000, 32
MAX_FOOTPRINT_CORNERS, MAX_FOOTPRINT_METRES = 128, 1000.0
# In each of the two trees of a search with headings. Together they then take 160 MB.
MAX_SEARCH_POSES = 1_000_000
# Metres. Far beyond any map frame, yet a 64-bit float still resolves a micrometre.
MAX_COORDINATE = 1e9
MIN_RESOLUTION, MAX_RESOLUTION = 1e-4, 1e4


class LimitExceeded(ValueError):
    """A well-formed request would give a result that is larger than one of these limits."""
