# What `make install`, `make deb` and `make tarball` put where. See docs/install.md.
# They install from this folder, which unlike the top one writes nothing into the build tree, even under sudo.

set(docs share/doc/gpuq)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME relocatable)

# By way of another folder, so that a job that calls gpuq during an upgrade finds the old or the new, whole.
install(TARGETS gpuq DESTINATION bin/.gpuq-new)
install(CODE [[
  set(bin "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin")
  file(RENAME "${bin}/.gpuq-new/gpuq" "${bin}/gpuq")
  file(REMOVE_RECURSE "${bin}/.gpuq-new")
  list(TRANSFORM CMAKE_INSTALL_MANIFEST_FILES REPLACE "/\\.gpuq-new/" "/")
]])
# These links are relative, and the program looks for them from wherever it is.
install(DIRECTORY ${PROJECT_BINARY_DIR}/libexec/gpuq DESTINATION libexec)

install(FILES gpuq.bash DESTINATION share/bash-completion/completions RENAME gpuq)
install(FILES gpuq.zsh DESTINATION share/zsh/site-functions RENAME _gpuq)
install(FILES ../README.md ../CONTRIBUTING.md DESTINATION ${docs})
install(DIRECTORY ../docs DESTINATION ${docs})
install(DIRECTORY ../examples DESTINATION ${docs} PATTERN __pycache__ EXCLUDE
  REGEX "/(demo|water-box|[^/]*\\.sh)$" PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

include(Copyright.cmake)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/copyright DESTINATION ${docs})

function(install_written_files option value component)
  install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"$<TARGET_FILE:gpuq>\"
    write-files ${option} \"${value}\" \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\")" COMPONENT ${component})
endfunction()
install_written_files(--man-pages ${PROJECT_SOURCE_DIR}/examples/gpuq.toml relocatable)
# A unit names the program by its whole path, so the tarball has none.
install_written_files(--units "\${CMAKE_INSTALL_PREFIX}/bin/gpuq" units)

install(CODE [[
  set(share "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/share")
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND gzip -9 --no-name --recursive "${share}/man")
  file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
]] COMPONENT debian_policy EXCLUDE_FROM_ALL)

set(CPACK_PACKAGE_VENDOR "The gpuq authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "GPU-aware batch queue for molecular dynamics")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_PACKAGE_FILE_NAME gpuq-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/Packages.cmake)
set(CPACK_GPUQ_INSTALL_RULES ${CMAKE_CURRENT_BINARY_DIR})
include(CPack)
