# A thin layer over the CMake presets. Each target installs the Debian packages that it lacks.
#
#   make               builds build/bin/gpuq
#   make test          builds and runs the tests
#   make test-slurm    checks the tests' recorded answers against a private, real Slurm; needs root
#   make test-cluster  runs gpuq on private, real three-node Slurms; needs root
#   make test-clients  runs submitit, dask-jobqueue and Snakemake, which you install, on gpuq
#   make demo          sends six GROMACS runs through the queue, and keeps their logs in build/demo
#   make gpu-check     checks gpuq against this machine's NVIDIA cards
#   make clean         removes build/
#
# JOBS=N sets how many compilers run at once. SKIP_PACKAGES=1 installs nothing.

JOBS ?= $(shell scripts/build-jobs)
MAKEFLAGS += --no-print-directory

# Without a home for its cache, ccache fails instead of compiling.
ifeq ($(shell test -w "$${CCACHE_DIR:-$$HOME}" && echo writable),)
export CCACHE_DISABLE = 1
endif

.PHONY: all test test-slurm test-cluster test-clients demo gpu-check clean
.NOTPARALLEL:

# $(call build,PACKAGE_SETS,WITH_TESTS)
define build
@scripts/install-packages $(1)
cmake --preset release -DGPUQ_TESTS=$(2) --log-level=WARNING >/dev/null
cmake --build build --parallel $(JOBS)
endef

all:
	$(call build,build,OFF)

# Tests spend half of their time waiting.
test:
	$(call build,build demo test,ON)
	ctest --test-dir build --parallel $$((2 * $(JOBS))) --output-on-failure --no-tests=error -E OnSlurm

# The scenarios that wait out a time limit are too slow for `make test`, so gpuq runs them here, beside Slurm.
test-slurm:
	$(call build,build slurm,OFF)
	tests/slurm/compare --gpuq build/bin/gpuq tests/slurm/slow/*.txt & \
	tests/slurm/compare --slurm --jobs 12 tests/slurm/slow/*.txt tests/slurm/scenarios/*.txt; \
	status=$$?; wait $$! && exit $$status

# Each test has a cluster of its own, and spends most of its time waiting for it.
test-cluster:
	$(call build,build demo test slurm,ON)
	GPUQ_TEST_SLURM=1 ctest --test-dir build --parallel $$((3 * $(JOBS))) --output-on-failure --no-tests=error -R OnSlurm

test-clients:
	@tests/slurm/clients/check-installed
	$(call build,build,OFF)
	tests/slurm/compare --gpuq build/bin/gpuq tests/slurm/clients/*.txt

demo:
	$(call build,build demo,OFF)
	@rm -rf build/demo
	@GPUQ=build/bin/gpuq examples/demo build/demo

# A GPU machine may have a prebuilt tree, and neither a compiler nor a network.
gpu-check:
	@if ! test -x build/bin/gpuq; then $(MAKE); \
	elif cmake --preset release -DGPUQ_TESTS=OFF >/dev/null 2>&1; then cmake --build build --parallel $(JOBS); \
	else echo "gpuq cannot be built here, so build/bin/gpuq is checked as it is, and may be out of date."; fi
	scripts/gpu-check

clean:
	rm -rf build
