# Compiles a whole file once for each instruction set, and adds the objects to a target. See isa.h.

# The lines of a file that match. CMake runs again when the file changes.
function(td_find_lines variable path regex)
  file(STRINGS ${path} lines REGEX "${regex}")
  set(${variable} "${lines}" PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endfunction()

function(td_compile_for_each_isa target source)
  set(isas PORTABLE)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    list(APPEND isas AVX2)
    td_find_lines(with_avx512 ${source} "^#define TD_WITH_AVX512")
    if(with_avx512)
      list(APPEND isas AVX512)
    endif()
  endif()

  set(flags "") # each set adds to those of the one before
  foreach(isa IN LISTS isas)
    td_find_lines(definition ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/isa.h "^#define TD_${isa}_FEATURES ")
    string(REGEX MATCHALL "[a-z0-9]+[,\"]" features "${definition}")
    list(TRANSFORM features REPLACE "(.+).$" "-m\\1")
    list(APPEND flags ${features})

    string(MAKE_C_IDENTIFIER ${target}_${source}_${isa} variant)
    add_library(${variant} OBJECT ${source})
    target_compile_options(${variant} PRIVATE ${flags} $<TARGET_PROPERTY:${target},COMPILE_OPTIONS>)
    target_compile_definitions(${variant} PRIVATE TD_COMPILING_${isa} $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${variant}>)
  endforeach()
endfunction()
