# A thin layer over the CMake presets. Each target installs the Debian packages that it lacks.
#
#   make             builds build/bin/gpuq
#   make test        builds and runs the tests
#   make demo        sends six GROMACS runs through the queue, and keeps their logs in build/demo
#   make gpu-check   checks gpuq against this machine's NVIDIA cards
#   make clean       removes build/
#
# JOBS=N sets how many compilers or tests run at once. SKIP_PACKAGES=1 installs nothing.

JOBS ?= $(shell scripts/build-jobs)
MAKEFLAGS += --no-print-directory

# Without a home for its cache, ccache fails instead of compiling.
ifeq ($(shell test -w "$${CCACHE_DIR:-$$HOME}" && echo writable),)
export CCACHE_DISABLE = 1
endif

.PHONY: all test demo gpu-check clean
.NOTPARALLEL:

# $(call build,PACKAGE_SETS,WITH_TESTS)
define build
@scripts/install-packages $(1)
cmake --preset release -DGPUQ_TESTS=$(2) --log-level=WARNING >/dev/null
cmake --build build --parallel $(JOBS)
endef

all:
	$(call build,build,OFF)

test:
	$(call build,build demo test,ON)
	ctest --test-dir build --parallel $(JOBS) --output-on-failure --no-tests=error

demo:
	$(call build,build demo,OFF)
	@rm -rf build/demo
	@GPUQ=build/bin/gpuq examples/demo build/demo

# Takes the binary as it finds it, since a GPU machine may have a prebuilt tree and no network.
gpu-check:
	@test -x build/bin/gpuq || $(MAKE)
	scripts/gpu-check

clean:
	rm -rf build
