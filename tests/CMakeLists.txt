# Each test_*.c is one cmocka program. tests/core/ops/test_stack.c is the target and test core_ops_test_stack.

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
if(support_sources)
  add_library(td_test_support STATIC ${support_sources})
  target_link_libraries(td_test_support PUBLIC td_api dep::jansson dep::cmocka)
  set(support td_test_support)
endif()

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     core/test_*.c api/test_*.c config/test_*.c)
foreach(source IN LISTS test_sources)
  string(REGEX REPLACE "\\.c$" "" name ${source})
  string(REPLACE "/" "_" name ${name})
  string(REGEX MATCH "^[a-z]+" layer ${source})

  add_executable(${name} ${source})
  if(source MATCHES "^core/kernels/")
    target_link_libraries(${name} PRIVATE td_kernels dep::cmocka)
  else()
    target_link_libraries(${name} PRIVATE ${support} td_${layer} dep::cmocka)
  endif()
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endforeach()

add_executable(every_float32 core/numbers/every_float32.c)
target_link_libraries(every_float32 PRIVATE td_core)
add_executable(every_float32_function core/kernels/every_float32_function.c)
target_link_libraries(every_float32_function PRIVATE td_kernels)

# pytest builds these. The target only gives clang-tidy their flags.
file(GLOB released_programs CONFIGURE_DEPENDS released/*/program.c)
add_library(td_released_programs OBJECT EXCLUDE_FROM_ALL ${released_programs})

target_link_libraries(core_embed_test_library PRIVATE td_library)

# This test makes each of these calls fail in turn.
foreach(call alloc zeroed reserve pay charge_bytes)
  target_link_options(api_test_faults PRIVATE LINKER:--wrap=td_arena_${call})
endforeach()

# This one counts the chances that an operator gives its job to stop.
target_link_options(core_op_test_every_operator PRIVATE LINKER:--wrap=td_work_poll LINKER:--wrap=td_work_charge)
