"""Runs a program under caps on memory and processor time, which a loaded machine cannot trip."""

import subprocess
import sys
from textwrap import dedent

_PRELUDE = """
import resource, time
import numpy as np
from astar_planner import Grid, Planner, Settings, Status, load_map

def cap(megabytes):
    '''From now on, allow only this much more memory.'''
    with open("/proc/self/statm") as statm:
        in_use = int(statm.read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + megabytes * 2**20, resource.RLIM_INFINITY))

def refusal(call, *arguments):
    '''Print the ValueError that the call raises within a second of processor time.'''
    began = time.process_time()
    try:
        call(*arguments)
    except ValueError as error:
        assert time.process_time() - began < 1, f"too slow: {error}"
        print(error)
    else:
        raise AssertionError(f"{call} refused nothing")
"""


def run_capped(program, *arguments):
    """Return the lines that `program` prints. It may call `cap` and `refusal`."""
    command = [sys.executable, "-c", _PRELUDE + dedent(program), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    assert "Warning" not in result.stderr
    return result.stdout.splitlines()
