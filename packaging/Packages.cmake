# cpack reads this once for each kind of package.

set(parts relocatable)

if(CPACK_GENERATOR STREQUAL DEB)
  list(APPEND parts units debian_policy)
  set(CPACK_SET_DESTDIR ON)
  set(CPACK_INSTALL_PREFIX /usr)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_POST_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/InstalledSize.cmake)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libpmix2, bash-completion")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION [[
gpuq runs #SBATCH and #BSUB scripts on one machine's GPUs, with no root and
no configuration. Each job gets its own well-linked cards and the cores next
to them. On a cluster, the same commands drive a real Slurm.

This package starts no daemon, and hides no command of Slurm's or LSF's.]])
  set(CPACK_DEBIAN_PACKAGE_MAINTAINER "${CPACK_PACKAGE_VENDOR}")
  if(DEFINED ENV{DEBFULLNAME} AND DEFINED ENV{DEBEMAIL})
    set(CPACK_DEBIAN_PACKAGE_MAINTAINER "$ENV{DEBFULLNAME} <$ENV{DEBEMAIL}>")
  endif()
endif()

set(CPACK_INSTALL_CMAKE_PROJECTS "")
foreach(part IN LISTS parts)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${CPACK_GPUQ_INSTALL_RULES}" gpuq ${part} /)
endforeach()
