# Writes `copyright`: gpuq's licence, and those of the libraries that are compiled into it. Their notices are taken
# from the Debian packages that the build used, so they are those of the right releases.

file(READ ${PROJECT_SOURCE_DIR}/LICENSE copyright)
string(APPEND copyright "\nThe program holds code from the libraries below, unless it was built with their shared forms.\n")

function(add_notice library licence found_in package)
  string(APPEND copyright "\n\n======== ${library}: ${licence} ========\n")
  if(found_in MATCHES "^/usr/(include|lib|share)" AND EXISTS /usr/share/doc/${package}/copyright)
    file(READ /usr/share/doc/${package}/copyright notice)
    string(APPEND copyright "\n${notice}")
  else()
    string(APPEND copyright "Its notice is in the package that it came from. Pass that on with this program.\n")
  endif()
  set(copyright "${copyright}" PARENT_SCOPE)
endfunction()

add_notice(fmt MIT "${fmt_DIR}" libfmt-dev)
add_notice(hwloc BSD-3-Clause "${HWLOC_INCLUDE_DIR}" libhwloc-dev)
add_notice("JSON for Modern C++" MIT "${nlohmann_json_DIR}" nlohmann-json3-dev)
add_notice(protozero BSD-2-Clause "$CACHE{PROTOZERO_INCLUDE_DIR}" libprotozero-dev)
add_notice(SQLite "public domain" "${SQLite3_INCLUDE_DIR}" libsqlite3-dev)
add_notice(toml++ MIT "${tomlplusplus_DIR}" libtomlplusplus-dev)
if(PMIX_INCLUDE_DIR)
  add_notice("PMIx's headers" BSD-3-Clause "${PMIX_INCLUDE_DIR}" libpmix-dev)
endif()
string(APPEND copyright "

======== libstdc++ and libgcc: GPL-3.0-or-later WITH GCC-exception-3.1 ========
The exception lets a program that holds them be passed on under its own terms. On Debian, the GPL is in
/usr/share/common-licenses/GPL-3.
")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/copyright "${copyright}")
