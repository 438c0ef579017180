# cpack counts each link to the program as a copy of it, and so claims twenty times the package's true size.

set(tree "${CPACK_TOPLEVEL_DIRECTORY}/unpacked")
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND dpkg-deb --raw-extract "${CPACK_PACKAGE_FILES}" "${tree}")
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND du -sk --apparent-size "${tree}/usr" OUTPUT_VARIABLE size)
string(REGEX MATCH "^[0-9]+" size "${size}")
file(READ "${tree}/DEBIAN/control" control)
string(REGEX REPLACE "Installed-Size: [0-9]+" "Installed-Size: ${size}" control "${control}")
file(WRITE "${tree}/DEBIAN/control" "${control}")
execute_process(COMMAND_ERROR_IS_FATAL ANY OUTPUT_QUIET
  COMMAND dpkg-deb --root-owner-group --build "${tree}" "${CPACK_PACKAGE_FILES}")
