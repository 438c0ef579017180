# What builds gpuq with no root, for any x86-64 Linux with glibc 2.28 or later. See docs/install.md.
name: gpuq
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  - cmake>=3.25
  - make
  - ninja
  - fmt
  - libhwloc
  - libsqlite
  - nlohmann_json
  - tomlplusplus
