# A thin layer over the CMake presets. Each target installs the Debian packages that it lacks.
#
#   make               builds build/bin/gpuq
#   make test          builds and runs the tests
#   make test-slurm    checks the tests' recorded answers against a private, real Slurm; needs root
#   make test-cluster  runs gpuq on private, real three-node Slurms; needs root
#   make test-clients  runs submitit, dask-jobqueue and Snakemake, which you install, on gpuq
#   make test-faults   injects faults into gpuq, and checks its promises; SEED and FAULTS vary that
#   make fuzz          fuzzes the parsers; SECONDS is the CPU time for each target, and TARGETS chooses among them
#   make demo          sends six GROMACS runs through the queue, and keeps their logs in build/demo
#   make bench         measures gpuq beside task-spooler and, as root, Slurm; BENCH=--help lists its options
#   make gpu-check     checks gpuq against this machine's NVIDIA cards
#   make install       installs gpuq under PREFIX, which is /usr/local; DESTDIR works too
#   make uninstall     removes it again
#   make deb           makes a Debian package in build/packages
#   make tarball       makes an archive there, which runs from wherever it is unpacked
#   make test-install  runs GROMACS from the package, the archive and a clone, in clean places; needs root
#   make clean         removes build/ and build-sanitize/
#
# JOBS=N sets how many compilers run at once. SKIP_PACKAGES=1 installs no packages.
# PREBUILT=FOLDER installs or packages that build tree as it is.

JOBS ?= $(shell scripts/build-jobs)
PREFIX ?= /usr/local
SECONDS ?= 600
MAKEFLAGS += --no-print-directory

# Without a home for its cache, ccache fails instead of compiling.
ifeq ($(shell test -w "$${CCACHE_DIR:-$$HOME}" && echo writable),)
export CCACHE_DISABLE = 1
endif

.PHONY: all test test-slurm test-cluster test-clients test-faults fuzz demo bench gpu-check install uninstall deb tarball test-install clean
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

test-faults:
	@scripts/install-packages build test
	cmake --preset release -DGPUQ_TESTS=ON --log-level=WARNING >/dev/null
	cmake --build build --parallel $(JOBS) --target gpuq fake_nvml shim
	tests/faults/campaign build $(if $(SEED),--seed $(SEED)) $(if $(FAULTS),--faults $(FAULTS))

fuzz:
	@scripts/install-packages build fuzz
	cmake --preset fuzz --log-level=WARNING >/dev/null
	cmake --build build/fuzz --parallel $(JOBS) --target gpuq-fuzz
	scripts/fuzz $(SECONDS) $(TARGETS)

demo:
	$(call build,build demo,OFF)
	@rm -rf build/demo
	@GPUQ=build/bin/gpuq examples/demo build/demo

# Slurm is installed only for root, who alone can run it.
bench:
	$(call build,build bench $(if $(filter 0,$(shell id -u)),slurm),OFF)
	@bench/peers/run build/bin/gpuq $(BENCH)

# A GPU machine may have a prebuilt tree, and neither a compiler nor a network.
gpu-check:
	@if ! test -x build/bin/gpuq; then $(MAKE); \
	elif cmake --preset release -DGPUQ_TESTS=OFF >/dev/null 2>&1; then cmake --build build --parallel $(JOBS); \
	else echo "gpuq cannot be built here, so build/bin/gpuq is checked as it is, and may be out of date."; fi
	scripts/gpu-check

tree = $(or $(PREBUILT),build)
# Only some shells expand the tilde in PREFIX=~/.local.
prefix = $(patsubst ~/%,$(HOME)/%,$(PREFIX))
install deb tarball: $(if $(PREBUILT),,all)
install uninstall: export GPUQ_PREFIX = $(prefix)
check_prefix = @case "$$GPUQ_PREFIX" in /*) ;; *) echo "PREFIX must start with / or ~/" >&2; exit 2 ;; esac

install:
	$(check_prefix)
	umask 022 && cmake --install "$(tree)/packaging" --prefix "$(prefix)"

uninstall:
	$(check_prefix)
	@test -e "$(DESTDIR)$(prefix)/bin/gpuq" || { echo "gpuq is not in $(DESTDIR)$(prefix); set PREFIX" >&2; exit 2; }
	cd "$(DESTDIR)$(prefix)" && rm -rf bin/gpuq libexec/gpuq lib/systemd/system/gpuq.service lib/systemd/user/gpuq.service \
	  share/doc/gpuq share/bash-completion/completions/gpuq share/zsh/site-functions/_gpuq \
	  share/man/man1/gpuq.1 share/man/man1/gpuq-*.1 share/man/man5/gpuq.toml.5

deb:
	@scripts/install-packages deb
	@rm -f "$(tree)"/packages/gpuq_*.deb
	umask 022 && cpack --config "$(tree)/CPackConfig.cmake" -G DEB

tarball:
	@rm -f "$(tree)"/packages/gpuq-*.tar.gz
	umask 022 && cpack --config "$(tree)/CPackConfig.cmake" -G TGZ

test-install: deb tarball
	@scripts/install-packages install
	packaging/try-installing "$(tree)/packages" $(WAYS)

clean:
	rm -rf build build-sanitize
