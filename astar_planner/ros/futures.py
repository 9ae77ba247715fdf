"""Let a service or action callback await the worker's result without holding up the executor."""

from concurrent.futures import Future
from typing import Any, TypeVar

import rclpy.task

Result = TypeVar("Result")


async def result_of(node: Any, work: "Future[Result]") -> Result:
    executor = node.executor
    done = rclpy.task.Future(executor=executor)

    def resume(_: object) -> None:
        done.set_result(True)
        executor.wake()

    work.add_done_callback(resume)
    await done
    return work.result()
