"""Reply to a service or an action with a long path, without making an object for each pose.

rclpy can publish bytes, but it replies only with message objects, and copying 1,000 poses out of
those takes longer than planning them. It finds the function that does the copying on the message's
class. So a reply here is of a subclass whose function has the middleware decode our bytes instead.
"""

import ctypes
from functools import cache
from typing import Any

from geometry_msgs.msg import PoseStamped
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.serialization import serialize_message

from astar_planner.core.types import Poses
from astar_planner.ros.cdr import with_poses


class _SerializedMessage(ctypes.Structure):
    """rmw_serialized_message_t. Decoding does not use its allocator."""

    _fields_ = (
        ("buffer", ctypes.c_char_p),
        ("length", ctypes.c_size_t),
        ("capacity", ctypes.c_size_t),
        ("allocator", ctypes.c_void_p * 5),
    )


_POINTER, _NAME, _OBJECT = ctypes.c_void_p, ctypes.c_char_p, ctypes.py_object
_new_capsule = ctypes.PYFUNCTYPE(_OBJECT, _POINTER, _NAME, _POINTER)(
    ("PyCapsule_New", ctypes.pythonapi)
)
_pointer_in = ctypes.PYFUNCTYPE(_POINTER, _OBJECT, _NAME)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_deserialize = ctypes.PYFUNCTYPE(ctypes.c_int, _POINTER, _POINTER, _POINTER)(
    ("rmw_deserialize", ctypes.PyDLL(rclpy_implementation.__file__))
)


def reply_with_poses(reply: Any, path: Any, poses: Poses) -> Any:
    """Return what to send in place of `reply`. `path` is its Path, with a header and no poses."""
    if not len(poses):
        return reply
    path.poses = [PoseStamped(header=path.header)]
    ready = object.__new__(_serialized_kind(reply.__class__))
    ready.serialized = with_poses(serialize_message(reply), poses, path.header)
    return ready


@cache
def _serialized_kind(kind: Any) -> Any:
    members = {"__slots__": ("serialized",), "_CONVERT_FROM_PY": _new_capsule(_CONVERT, None, None)}
    return type(kind)(f"Serialized{kind.__name__}", (kind,), members)


def _convert(reply: Any, c_message: int) -> bool:
    size = len(reply.serialized)
    serialized = _SerializedMessage(reply.serialized, size, size)
    type_support = _pointer_in(type(reply)._TYPE_SUPPORT, None)
    return not _deserialize(ctypes.byref(serialized), type_support, c_message)


_CONVERT = ctypes.PYFUNCTYPE(ctypes.c_bool, _OBJECT, _POINTER)(_convert)
