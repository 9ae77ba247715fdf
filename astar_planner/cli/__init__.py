"""The `astar-planner` command. It exits 0 with a path, 1 without one, and 2 on bad input."""

import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from astar_planner.cli.argument_parser import BAD_INPUT, PROGRAM, build_parser

# What a shell reports for a program ended by SIGINT or by SIGPIPE.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    logging.basicConfig(format="%(message)s")
    try:
        # Imported only now, so that --help does not wait for NumPy and Numba.
        succeeded = import_module(f"{__name__}.{arguments.command}_command").run(arguments)
        sys.stdout.flush()
    except ValueError as error:
        print(f"{PROGRAM}: error: {error}", file=sys.stderr)
        return BAD_INPUT
    except MemoryError:
        print(f"{PROGRAM}: error: there is not enough memory for this map", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output once more as it exits, which would print another error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    return 0 if succeeded else 1
