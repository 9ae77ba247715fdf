"""Wait for what another thread or process does."""

import time

PATIENCE = 30.0
"""Seconds to wait for anything. Only a failing test waits that long."""


def wait_for(condition, what="a condition", seconds=PATIENCE):
    """Return the first true value of `condition()`. `what` may be a function, for late details."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"no {what() if callable(what) else what} in time"
        time.sleep(0.003)
    return value


def result(future):
    wait_for(future.done, "reply")
    return future.result()
