"""Child processes for tests and benchmarks."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from waiting import PATIENCE


class Process:
    """A child process, by default of Python, whose output is kept."""

    def __init__(self, *arguments, env=None, program=sys.executable):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self.popen = subprocess.Popen(
            [program, *map(str, arguments)],
            stdout=self._log,
            stderr=subprocess.STDOUT,
            env={**os.environ, **(env or {})},
        )

    @property
    def output(self):
        return Path(self._log.name).read_text()

    def stop(self, number=signal.SIGINT):
        """Return the exit code."""
        self.popen.send_signal(number)
        return self.popen.wait(PATIENCE)

    def close(self):
        self.popen.kill()
        self.popen.wait()
        self._log.close()
