"""Decode LaserScan and PointCloud2 from the bytes that DDS carries. Bad ones raise `ValueError`."""

import numpy as np

from astar_planner.core.readings import check_cloud_size, checked_cloud, checked_scan
from astar_planner.ros.cdr import Reader
from astar_planner.runtime.sensor_buffer import SensorMessage

# PointField's datatypes, from 1 on.
_FIELD_TYPES = dict(enumerate(("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8"), 1))
_MOST_FIELDS = 1000


def read_scan(message: bytes) -> SensorMessage:
    reader = Reader(message)
    stamp, frame = reader.header()
    angle_min, _, increment, _, _, range_min, range_max = reader.numbers("fffffff")
    scan = checked_scan(reader.sequence("f4"), angle_min, increment, range_min, range_max)
    return SensorMessage(scan, frame, stamp)


def read_cloud(message: bytes) -> SensorMessage:
    reader = Reader(message)
    stamp, frame = reader.header()
    height, width, count = reader.numbers("III")
    check_cloud_size(height * width)
    if count > _MOST_FIELDS:
        raise ValueError(f"the cloud has {count:,} fields; the limit is {_MOST_FIELDS:,}")
    fields = {}
    for _ in range(count):
        name, (offset,), (datatype,) = reader.text(), reader.numbers("I"), reader.numbers("B")
        reader.numbers("I")  # count
        fields[name] = offset, datatype
    order = ">" if reader.numbers("B")[0] else "<"
    point_step, row_step = reader.numbers("II")
    data = reader.sequence("u1")
    if not height * width:
        return SensorMessage(checked_cloud([]), frame, stamp)

    if height == 1:  # Many programs leave it 0 then.
        row_step = width * point_step
    if row_step < width * point_step or len(data) < (height - 1) * row_step + width * point_step:
        raise ValueError(
            f"the cloud has {len(data):,} bytes in rows of {row_step:,}, which cannot hold "
            f"{width} x {height} points of {point_step} bytes"
        )
    columns = []
    for name in "xyz":
        offset, datatype = fields.get(name, (0, None))
        if datatype not in _FIELD_TYPES:
            raise ValueError(f"the cloud has no field {name!r} of a known datatype")
        kind = np.dtype(order + _FIELD_TYPES[datatype])
        if offset + kind.itemsize > point_step:
            raise ValueError(f"the cloud's field {name!r} lies past its point_step {point_step}")
        columns.append(np.ndarray((height, width), kind, data, offset, (row_step, point_step)))
    return SensorMessage(checked_cloud(np.array(columns).reshape(3, -1).T), frame, stamp)
