include(isa.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(td_kernels STATIC ${sources})
td_compile_for_each_isa(td_kernels loops/table.c)
td_compile_for_each_isa(td_kernels loops/tiles.c)
td_compile_for_each_isa(td_kernels loops/tree_scan.c)
td_compile_for_each_isa(td_kernels math/functions.c)
target_link_libraries(td_kernels PUBLIC m)
# Nothing reads the floating-point flags. Without this, a loop that computes under a condition does not vectorise.
target_compile_options(td_kernels PUBLIC -fno-trapping-math)
target_include_directories(td_kernels PUBLIC ${PROJECT_SOURCE_DIR})

if(TENSORD_SANITIZE)
  target_compile_definitions(td_kernels PUBLIC TD_SANITIZED)
endif()
