# Each target sets up what it needs in a virtual environment beside this file.
#
#   make demo [MAP=map.yaml]   the nodes drive a simulated robot; writes demo.gif
#             [ROBOT=trolley]  round, trolley or forklift
#   make test [ROS=kilted]     the linter, the type checker and all tests
#   make lint                  only the linter and the type checker
#   make coverage              line coverage outside ros/
#   make bench [ROWS=plans]    the benchmarks, or only some, beside other planners
#   make barn                  the planner and the follower in the 100 BARN worlds
#   make soak [MINUTES=10]     both nodes under a long stream of changes and bad input

PYTHON ?= python3
ROS ?= jazzy
MINUTES ?= 10

# A sourced ROS 2 install always wins over the wheels.
SOURCED := $(wildcard $(addsuffix /rclpy,$(subst :, ,$(PYTHONPATH))))
VENV := .venv-$(if $(SOURCED),sourced-$(ROS_DISTRO),$(ROS))
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c $(VENV)/pins.txt
WITH_TEST_HELPERS := PYTHONPATH="test:test/support:$(PYTHONPATH)" $(BIN)/python

# Kernels check no bounds, so their own tests run with checks on. That takes a compilation of its own.
WITH_BOUNDS_CHECKS := $(addprefix test/,maps collision search spaces headings control navigation planner)

# Compiled lines cannot be traced, so `make coverage` runs these small tests again as plain Python.
WITHOUT_JIT := test/planner/test_small_scenes.py test/collision test/headings/test_curves.py

.PHONY: demo test test-library test-rest lint coverage bench barn soak clean

demo: $(VENV)/.package
	$(BIN)/python -m astar_planner.demo $(if $(MAP),--map "$(MAP)") \
		$(if $(filter-out round,$(ROBOT)),--params "config/$(ROBOT).yaml")

# The two halves run side by side. The second is mostly waiting for ROS.
test: lint $(VENV)/.interfaces
	$(MAKE) --jobs=2 --output-sync=target test-library test-rest

test-library:
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m pytest $(WITH_BOUNDS_CHECKS)

test-rest:
	$(BIN)/python -m pytest $(addprefix --ignore=,$(WITH_BOUNDS_CHECKS))

lint: $(VENV)/.extra-dev
	$(BIN)/python -m ruff check .
	$(BIN)/python -m ruff format --check .
	$(BIN)/python -m mypy

coverage: $(VENV)/.extra-dev
	$(BIN)/python -m coverage erase
	$(BIN)/python -m coverage run -m pytest --ignore test/ros --ignore test/nav2
	NUMBA_DISABLE_JIT=1 $(BIN)/python -m coverage run -m pytest $(WITHOUT_JIT)
	$(BIN)/python -m coverage combine --quiet
	$(BIN)/python -m coverage report

bench: $(VENV)/.extra-bench $(VENV)/.interfaces
	$(WITH_TEST_HELPERS) -m benchmarks $(ROWS)
	$(if $(ROWS),,$(WITH_TEST_HELPERS) -m benchmarks.ros_rows)

barn: $(VENV)/.extra-bench
	$(WITH_TEST_HELPERS) -m benchmarks.barn

soak: $(VENV)/.extra-test $(VENV)/.interfaces
	$(WITH_TEST_HELPERS) -m soak --minutes $(MINUTES)

clean:
	rm -rf .venv-* demo.gif bench.png

ifdef SOURCED
# ROS's messages and the system's SciPy are built against the system's NumPy, so that one stays.
# Numba does not import beside the system's old coverage.
$(VENV)/.package: setup.py package.xml
	@$(PYTHON) -c "import rclpy.node" || { echo "Set PYTHON to the sourced ROS 2's Python."; exit 1; }
	$(PYTHON) -m venv --system-site-packages $(VENV)
	$(PYTHON) -c "import numpy; print('numpy==' + numpy.__version__)" > $(VENV)/pins.txt
	$(INSTALL) --editable . "coverage>=7.6.1"
	@touch $@

# The install's own nav2_msgs and map_msgs are used, where it has them.
$(VENV)/.interfaces: $(VENV)/.package
	@touch $@
else
export AMENT_PREFIX_PATH := $(abspath $(VENV))

$(VENV)/.package: setup.py package.xml scripts/wheels/$(ROS).txt
	$(PYTHON) -m venv $(VENV)
	cp scripts/wheels/$(ROS).txt $(VENV)/pins.txt
	$(INSTALL) --editable . --requirement $(VENV)/pins.txt
	@touch $@

$(VENV)/.interfaces: $(VENV)/.package $(shell find test/interfaces -type f)
	$(INSTALL) catkin-pkg "cmake>=3.21" ninja setuptools
	$(BIN)/python scripts/generate_interfaces.py $(ROS)
	@touch $@
endif

# Every extra includes the test extra, because the helpers in test/support import pytest.
$(VENV)/.extra-%: $(VENV)/.package
	$(INSTALL) --editable ".[test,$*]"
	@touch $@
