"""The kernel cache across processes: damage, interruptions, full disks and pruning.

Most tests run three tiny kernels on a stand-in checkout, because the real ones compile slowly.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import pytest

import astar_planner
from astar_planner.core.kernel_cache import cache_folder

PACKAGE = Path(astar_planner.__file__).parent
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
KERNELS = """
import atexit, os, resource, signal
from astar_planner.core.jit import kernel
from astar_planner.core.kernel_cache import cache_folder, load_once

@kernel
def double(x):
    return 2 * x

@kernel
def square(x):
    return x * x

@kernel
def cube(x):
    return x * x * x

def default():
    assert double(3) == 6

def extra():
    assert (square(3), cube(3)) == (9, 27)

def allow_files_of(size):
    '''Make larger writes fail, as on a full disk.'''
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
    atexit.register(resource.setrlimit, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
"""


class Run(NamedTuple):
    folder: Path
    compiled: list[str]
    notices: int
    errors: str


class Checkout:
    """Links to `core/`, beside one source file. Checkouts in one folder share a cache."""

    def __init__(self, parent, name="checkout"):
        self.root, self.cache = parent / name, parent / "cache"
        (self.root / "astar_planner/maps").mkdir(parents=True)
        for name in ("__init__.py", "core"):
            (self.root / "astar_planner" / name).symlink_to(PACKAGE / name)
        self.edit()
        (self.root / "kernels.py").write_text(KERNELS)

    def edit(self):
        with (self.root / "astar_planner/maps/edited.py").open("a") as source:
            source.write("# Edited.\n")

    def start(self, program, **variables):
        environment = os.environ | {
            "NUMBA_CACHE_DIR": str(self.cache),
            "NUMBA_DEBUG_CACHE": "1",
            "NUMBA_DISABLE_JIT": "0",
        }
        program = f"from kernels import *\nprint(cache_folder(), flush=True)\n{dedent(program)}"
        command = [sys.executable, "-B", "-c", program]
        return subprocess.Popen(
            command, cwd=self.root, env=environment | variables, text=True, **PIPES
        )

    def run(self, program="", status=0, **variables):
        process = self.start(program, **variables)
        out, errors = process.communicate(timeout=600)
        assert process.returncode == status, errors
        folder, *log = out.splitlines()
        saved = [line for line in log if "data saved" in line]
        compiled = [name for name in ("double", "square", "cube") if f".{name}-" in str(saved)]
        return Run(Path(folder), compiled, errors.count("Compiling"), errors)


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def age(folder, days):
    then = time.time() - days * 86400
    for path in (folder, *folder.rglob("*")):
        os.utime(path, (then, then))


BOTH = "load_once(default); load_once(extra)"


def test_kernels_are_added_to_a_sound_cache_with_a_notice_only_when_they_compile(checkout):
    assert checkout.run("load_once(default)")[1:3] == (["double"], 1)
    assert checkout.run(BOTH)[1:3] == (["square", "cube"], 1)
    assert checkout.run("load_once(extra); load_once(default)")[1:3] == ([], 0)


def test_a_warm_up_that_compiles_nothing_gives_no_notice(checkout):
    assert checkout.run("load_once(lambda: None)").notices == 0


def test_a_warm_up_may_ask_for_itself_and_for_another(checkout):
    program = """
        signal.alarm(300)  # Ends a deadlock.
        def outer():
            load_once(outer)
            load_once(default)
            extra()
        load_once(outer)
    """
    assert checkout.run(program)[1:3] == (["double", "square", "cube"], 1)
    assert checkout.run(BOTH).compiled == []


@pytest.mark.parametrize(
    ("interruption", "status"), [("os.kill(os.getpid(), signal.SIGKILL)", -9), ("exit(3)", 3)]
)
def test_an_interrupted_compile_loses_no_finished_kernel(checkout, interruption, status):
    checkout.run(f"load_once(default); load_once(lambda: (square(3), {interruption}))", status)
    assert checkout.run(BOTH)[1:3] == (["cube"], 1)


@pytest.mark.parametrize("damage", ["*.nbc", "*.nbi"])
def test_only_a_damaged_kernel_is_compiled_again(checkout, damage):
    (file,) = checkout.run(BOTH).folder.rglob(f"*square{damage}")
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 0xFF
    file.write_bytes(content)
    assert checkout.run(BOTH)[1:3] == (["square"], 1)


def test_a_sound_cache_on_a_full_disk_is_used_and_left_as_it_was(checkout):
    folder = checkout.run(BOTH).folder
    before = contents(folder)
    on_full_disk = checkout.run(f"allow_files_of(0); {BOTH}")
    assert (on_full_disk.folder, on_full_disk.errors) == (folder, "")
    assert contents(folder) == before


@pytest.mark.parametrize("room", [0, 3000], ids=["no room", "room for an index but no code"])
@pytest.mark.parametrize("cached", [True, False], ids=["some cached", "no cache"])
def test_kernels_that_cannot_be_saved_still_run(checkout, cached, room):
    if cached:
        checkout.run("load_once(default)")
    on_full_disk = checkout.run(f"allow_files_of({room}); load_once(lambda: (default(), extra()))")
    assert on_full_disk.errors.count("Could not save") == 1
    assert str(on_full_disk.folder) in on_full_disk.errors
    assert checkout.run(BOTH).compiled == ["double", "square", "cube"][cached:]


def test_the_folders_of_edited_sources_do_not_pile_up(checkout):
    folders = []
    for _ in range(6):
        folders.append(checkout.run().folder)
        checkout.edit()
    assert [folder.exists() for folder in folders] == [False] * 2 + [True] * 4


def test_pruning_spares_what_another_installation_or_process_uses(tmp_path, checkout):
    installed, deleted = Checkout(tmp_path, "installed"), Checkout(tmp_path, "deleted")
    with checkout.start("input(); load_once(default)") as running:
        folders = {
            "running": Path(running.stdout.readline().strip()),
            "installed": installed.run().folder,
            "bounds checks": installed.run(NUMBA_BOUNDSCHECK="1").folder,
            "deleted": deleted.run().folder,
        }
        shutil.rmtree(deleted.root)
        checkout.edit()
        for folder in folders.values():
            age(folder, days=400)
        checkout.run()
        assert [name for name, folder in folders.items() if not folder.exists()] == ["deleted"]
        running.communicate("\n", timeout=600)
    assert running.returncode == 0


def test_folders_of_release_0_1_go_after_a_month_unused_and_other_folders_stay(checkout):
    days_unused = {"0" * 16: 31, "notes": 31, **{digit * 16: 29 for digit in "12345"}}
    for name, days in days_unused.items():
        folder = checkout.cache / "astar_planner" / name
        folder.mkdir(parents=True)
        (folder / "lock").touch()
        age(folder, days)
    parent = checkout.run().folder.parent
    assert [name for name in days_unused if not (parent / name).exists()] == ["0" * 16]


def test_two_planners_start_at_once_on_a_damaged_cache_with_no_home_to_write_in(tmp_path):
    (tmp_path / "a.map").write_text("height 1\nwidth 3\nmap\n...")
    astar_planner.Planner()
    fallback = tmp_path / f"astar_planner-{os.getuid()}" / cache_folder().name
    shutil.copytree(cache_folder(), fallback)
    # Root may write in any folder, but nobody may write below a file.
    environment = {k: v for k, v in os.environ.items() if not k.endswith(("CACHE_DIR", "_HOME"))}
    environment |= {"HOME": str(tmp_path / "a.map"), "TMPDIR": str(tmp_path)}
    command = [sys.executable, "-c", "from astar_planner.cli import main; exit(main())", "plan"]
    command += ["a.map", "--start", "0.5", "0.5", "--goal", "2.5", "0.5"]

    def plan_in_processes(how_many, **variables):
        options = {"cwd": tmp_path, "env": environment | variables, "text": True}
        processes = [subprocess.Popen(command, **options, **PIPES) for _ in range(how_many)]
        outputs = [process.communicate(timeout=600) for process in processes]
        assert [process.returncode for process in processes] == [0] * how_many, outputs
        assert all("2.000 m" in out for out, _ in outputs)
        return ["".join(output) for output in outputs]

    (log,) = plan_in_processes(1, NUMBA_DEBUG_CACHE="1")
    first, *_, last = (path for path in sorted(fallback.rglob("*.nbc")) if str(path) in log)
    first.write_bytes(b"")
    with last.open("r+b") as code:
        code.seek(last.stat().st_size // 3)
        code.write(bytes(2000))

    assert sum("Compiling" in output for output in plan_in_processes(2)) == 1
    assert first.stat().st_size > 0
    assert "Compiling" not in plan_in_processes(1)[0]
    assert not list(PACKAGE.rglob("*.nb[ic]")), "installs are read-only"
