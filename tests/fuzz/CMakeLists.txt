# Each fuzz_*.c is one libFuzzer program. Without TENSORD_FUZZ they are only compiled, so that they cannot rot.

file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)
if(NOT TENSORD_FUZZ)
  add_library(td_fuzz_targets OBJECT harness.c pieces.c tables.c ${targets})
  return()
endif()

add_custom_target(fuzzers)
foreach(source IN LISTS targets)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source} harness.c pieces.c tables.c)
  target_link_libraries(${name} PRIVATE td_api -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
