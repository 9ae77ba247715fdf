"""A bad day for the kernel cache. Compiling is slow, so all the misfortunes share one compile."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import astar_planner
from astar_planner.core.kernel_cache import cache_folder

PLAN = "from astar_planner.cli import main; raise SystemExit(main())"
QUERY = ["plan", "a.map", "--start", "0.5", "0.5", "--goal", "2.5", "0.5", "--set", "deadline=0"]


@pytest.mark.heavy
def test_two_start_at_once_on_a_damaged_cache_with_no_home_to_write_in(tmp_path):
    (tmp_path / "a.map").write_text("height 1\nwidth 3\nmap\n...")
    astar_planner.Planner()
    fallback = tmp_path / f"astar_planner-{os.getuid()}" / cache_folder().name
    shutil.copytree(cache_folder(), fallback)
    first, *_, last = sorted(fallback.rglob("*.nbc"))
    first.write_bytes(b"")
    with last.open("r+b") as code:
        code.seek(last.stat().st_size // 3)
        code.write(bytes(2000))

    # Root may write in any folder, but nobody may write below a file.
    environment = {k: v for k, v in os.environ.items() if not k.endswith(("CACHE_DIR", "_HOME"))}
    environment |= {"HOME": str(tmp_path / "a.map"), "TMPDIR": str(tmp_path)}
    options = {"cwd": tmp_path, "env": environment, "text": True}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}

    def compiles_among(how_many):
        command = [sys.executable, "-c", PLAN, *QUERY]
        processes = [subprocess.Popen(command, **options, **pipes) for _ in range(how_many)]
        outputs = [process.communicate(timeout=600) for process in processes]
        assert [process.returncode for process in processes] == [0] * how_many, outputs
        assert all("2.000 m" in out for out, _ in outputs)
        return sum("Compiling" in errors for _, errors in outputs)

    assert compiles_among(2) == 1
    assert first.stat().st_size > 0, "the damaged cache was not the one in use"
    assert compiles_among(1) == 0
    assert not list(Path(astar_planner.__file__).parent.rglob("*.nb[ic]")), "installs are read-only"
