"""Maps and paths as the bytes that DDS carries (CDR), with no message objects in between.

After four bytes that give the byte order, each number is aligned to its own size.
"""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.limits import MAX_POSES
from astar_planner.core.rigid_transforms import Poses3D, planar_pose, planar_poses, quaternion_z_w
from astar_planner.core.types import Poses
from astar_planner.maps.grid import Grid, checked_values
from astar_planner.ros.message_conversions import (
    as_written,
    check_length,
    checked_matrix,
    checked_poses_3d,
)
from astar_planner.runtime.frame_transformer import frame_name
from astar_planner.runtime.map_buffer import Patch, StampedGrid

_LITTLE_ENDIAN = b"\x00\x01\x00\x00"
_POSE_BYTES = 7 * 8
_FRAME_LENGTH = slice(8, 12)  # The bytes of a header that follow its stamp.


def read_grid(message: bytes, name: str) -> StampedGrid:
    """Decode a nav_msgs/OccupancyGrid. Its cells are a read-only view of `message`."""
    reader = Reader(message)
    stamp, frame = reader.header()
    reader.numbers("iI")  # map_load_time
    resolution, width, height = reader.numbers("fII")
    origin = reader.numbers("ddddddd")
    cells = reader.cells(height, width, name)
    pose = planar_pose(checked_matrix(origin[:3], origin[3:], f"{name}'s origin"))
    return StampedGrid(Grid(cells, as_written(resolution), pose), frame, stamp)


def read_patch(message: bytes) -> Patch:
    """Decode a map_msgs/OccupancyGridUpdate."""
    reader = Reader(message)
    stamp, frame = reader.header()
    x, y, width, height = reader.numbers("iiII")
    cells = checked_values(reader.cells(height, width, "the patch"), "the patch")
    return Patch(y, x, cells, frame, stamp)


def read_path(message: bytes, limit: int = MAX_POSES) -> tuple[Poses, str, float]:
    """Decode a nav_msgs/Path. Return its poses, its frame and its stamp."""
    reader = Reader(message)
    stamp, frame = reader.header()
    (count,) = reader.numbers("I")
    if count > limit:
        raise ValueError(
            f"the path has {count:,} poses; the limit is {limit:,}: raise pose_spacing"
        )
    if count and not frame:
        raise ValueError("the path has no frame_id")
    return planar_poses(checked_poses_3d(reader.stamped_poses(count))), frame, stamp


def path_bytes(poses: Poses, header: Any) -> bytes:
    """Encode a nav_msgs/Path whose poses all carry `header`."""
    return b"".join((_LITTLE_ENDIAN, *_path_parts(poses, _header_bytes(header))))


def with_poses(message: bytes, poses: Poses, header: Any) -> bytes:
    """`message` holds a Path of one pose, both with `header`. Put `poses` in that pose's place.

    Every pose ends on a multiple of eight bytes, so the fields after the path stay aligned.
    """
    stamped, body = _header_bytes(header), message[len(_LITTLE_ENDIAN) :]
    start, records = _path_parts(poses, stamped, before=body[: body.index(stamped)])
    return b"".join((_LITTLE_ENDIAN, start, records, body[len(start) + _POSE_BYTES :]))


def _header_bytes(header: Any) -> bytes:
    frame: bytes = header.frame_id.encode() + b"\0"
    return struct.pack("<iII", header.stamp.sec, header.stamp.nanosec, len(frame)) + frame


def _path_parts(poses: Poses, stamped: bytes, before: bytes = b"") -> tuple[bytes, Any]:
    """Return the bytes up to the first pose's position, and those from there on."""
    start = _padded(before + stamped, 4) + struct.pack("<I", len(poses))
    if not len(poses):
        return start, b""
    # Only the first pose's padding depends on what stands before it.
    record = np.frombuffer(_padded(stamped, 8) + bytes(_POSE_BYTES), np.float64)
    records = np.tile(record, (len(poses), 1))
    records[:, -7:-5] = poses[:, :2]
    records[:, -2], records[:, -1] = quaternion_z_w(poses[:, 2])
    return _padded(start + stamped, 8), records.ravel()[len(record) - 7 :].data


def _padded(data: bytes, alignment: int) -> bytes:
    return data + bytes(-len(data) % alignment)


class Reader:
    def __init__(self, message: bytes) -> None:
        self._order = "<" if message[1] & 1 else ">"
        self._body = memoryview(message)[len(_LITTLE_ENDIAN) :]
        self._at = 0

    def numbers(self, kinds: str) -> tuple[Any, ...]:
        """Read numbers of one size, named as in the `struct` module."""
        self._at += -self._at % struct.calcsize(kinds[0])
        return struct.unpack(self._order + kinds, self._bytes(struct.calcsize("<" + kinds)))

    def header(self) -> tuple[float, str]:
        sec, nanosec = self.numbers("iI")
        return sec + nanosec * 1e-9, frame_name(self.text())

    def text(self) -> str:
        return bytes(self._bytes(*self.numbers("I"))).rstrip(b"\0").decode()

    def sequence(self, kind: str) -> NDArray[Any]:
        """Read numbers of at most four bytes each, named as in NumPy, after their count."""
        (length,), dtype = self.numbers("I"), np.dtype(self._order + kind)
        return np.frombuffer(self._bytes(length * dtype.itemsize), dtype)

    def stamped_poses(self, count: int) -> Poses3D:
        """Read the poses of PoseStamped messages. Their own headers are skipped, as in Nav2."""
        poses = np.empty((count, 7))
        for i in range(count):
            began = self._at
            self.header()
            poses[i] = self.numbers("ddddddd")
            # From the second on, poses whose frames have one length have one layout.
            size, left = self._at - began, count - i
            if i == 1 and began + left * size <= len(self._body):
                rows = np.frombuffer(self._body, np.uint8, left * size, began).reshape(left, size)
                if (rows[:, _FRAME_LENGTH] == rows[0, _FRAME_LENGTH]).all():
                    poses[i:] = rows[:, -_POSE_BYTES:].copy().view(self._order + "f8")
                    self._at = began + left * size
                    break
        return poses

    def cells(self, rows: int, cols: int, name: str) -> NDArray[np.int8]:
        (length,) = self.numbers("I")
        check_length(length, rows, cols, name)
        return np.frombuffer(self._bytes(length), np.int8).reshape(rows, cols)

    def _bytes(self, count: int) -> memoryview:
        self._at += count
        if self._at > len(self._body):
            raise ValueError("the message is cut short")
        return self._body[self._at - count : self._at]
