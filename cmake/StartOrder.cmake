# Puts the functions that every submission and every job runs side by side. A new process takes a page fault for each
# 64 KiB of the program that it touches, and these are otherwise strewn over all of it. A name that no longer exists
# does no harm; scripts/start-order makes the list anew.
include(CheckLinkerFlag)

set(order_list ${CMAKE_CURRENT_LIST_DIR}/start-order.txt)
set(order_script ${CMAKE_BINARY_DIR}/start-order.ld)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${order_list})
file(STRINGS ${order_list} sections)
list(TRANSFORM sections REPLACE "^(.+)$" "*(.text.\\1)")
list(JOIN sections "\n" sections)
file(CONFIGURE OUTPUT ${order_script} CONTENT
  "SECTIONS { .text.start : {\n*(.text.startup .text.startup.*)\n${sections}\n} } INSERT BEFORE .text;\n")

# gold and mold do not read such a script, and a tree may change its linker.
unset(LINKER_TAKES_ORDER CACHE)
check_linker_flag(CXX LINKER:-T,${order_script} LINKER_TAKES_ORDER)
if(LINKER_TAKES_ORDER)
  target_link_options(gpuq PRIVATE LINKER:-T,${order_script})
  set_property(TARGET gpuq APPEND PROPERTY LINK_DEPENDS ${order_script})
endif()
