"""Run one node as a process that starts quickly and always ends cleanly."""

import gc
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from ctypes import CDLL
from queue import Empty, SimpleQueue
from typing import Any

# How long a thread may keep the interpreter from a callback. Python's own 5 ms is too long.
_SWITCH_SECONDS = 0.0005
_SECONDS_BETWEEN_TRIMS = 10.0
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def run(make_node: Callable[[], Any]) -> None:
    """Spin until SIGINT or SIGTERM. A `ValueError` at start-up is one line and exit code 2.

    If the node has a `wind_down` method, it is called while messages still flow.
    """
    signals: SimpleQueue[int] = SimpleQueue()
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda number, _: signals.put(number))
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.disable()
    import rclpy
    from rclpy.exceptions import ParameterException
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    try:
        # rclpy's own handlers would close the context before the node could stop the robot.
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = make_node()
    except (ValueError, RuntimeError, ParameterException) as error:
        print(f"error: {' '.join(str(error).split())}", file=sys.stderr)
        sys.exit(2)
    gc.freeze()
    gc.enable()

    executor = SingleThreadedExecutor()
    executor.add_node(node)
    stop_spinning = spin_in_background(executor, node.get_logger())
    _trim_memory_until(signals)
    for number in _STOP_SIGNALS:  # Under `ros2 launch`, one Ctrl-C arrives twice.
        signal.signal(number, signal.SIG_IGN)
    if hasattr(node, "wind_down"):
        node.wind_down()
    stop_spinning()
    node.destroy_node()
    rclpy.shutdown()
    if threading.active_count() > 1:
        # A thread is still compiling or inflating, and the interpreter cannot end under it.
        sys.stdout.flush()
        os._exit(0)


def _trim_memory_until(signals: "SimpleQueue[int]") -> None:
    """glibc keeps the holes that freed maps and messages leave, so the process would creep up."""
    trim = CDLL(None).malloc_trim
    while True:
        with suppress(Empty):
            signals.get(timeout=_SECONDS_BETWEEN_TRIMS)
            return
        trim(0)


def spin_in_background(executor: Any, logger: Any) -> Callable[[], None]:
    """Spin on a thread that outlives a failing callback. Return the function that stops it."""
    stopping = threading.Event()

    def spin() -> None:
        while not stopping.is_set():
            try:
                executor.spin_once()
            except Exception:
                logger.error(f"A callback failed:\n{traceback.format_exc()}")

    def stop() -> None:
        executor.create_task(stopping.set)
        thread.join()
        executor.shutdown()

    thread = threading.Thread(target=spin, name="executor", daemon=True)
    thread.start()
    return stop
