# Defines dep::NAME for each library, or stops with one message that names every missing package.

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

set(td_missing_packages "")

# Leave LIBRARY out for a header-only package. FOLDERS are extra places to look for HEADER.
function(td_dependency name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PACKAGE;HEADER;LIBRARY" "FOLDERS")
  find_path(${name}_INCLUDE_DIR ${arg_HEADER} PATHS ${arg_FOLDERS})
  if(arg_LIBRARY)
    find_library(${name}_LIBRARY ${arg_LIBRARY})
  endif()
  if(NOT ${name}_INCLUDE_DIR OR (arg_LIBRARY AND NOT ${name}_LIBRARY))
    set(td_missing_packages ${td_missing_packages} ${arg_PACKAGE} PARENT_SCOPE)
    return()
  endif()
  add_library(dep::${name} INTERFACE IMPORTED)
  target_include_directories(dep::${name} SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
  target_link_libraries(dep::${name} INTERFACE ${${name}_LIBRARY})
endfunction()

# Dragonbox installs its headers in a folder named after its version.
file(GLOB td_dragonbox_folders /usr/local/include/dragonbox-* /usr/include/dragonbox-*)

td_dependency(fast_float PACKAGE libfast-float-dev HEADER fast_float/fast_float.h)
td_dependency(dragonbox PACKAGE libdragonbox-dev HEADER dragonbox/dragonbox.h FOLDERS ${td_dragonbox_folders})
# A call into the shared library would be a large part of the time that a short key takes to hash.
td_dependency(static_farmhash PACKAGE libfarmhash-dev HEADER farmhash.h LIBRARY libfarmhash.a)
td_dependency(murmurhash PACKAGE libmurmurhash-dev HEADER murmurhash.h LIBRARY murmurhash)
td_dependency(re2 PACKAGE libre2-dev HEADER re2/re2.h LIBRARY re2)
td_dependency(unistring PACKAGE libunistring-dev HEADER unicase.h LIBRARY unistring)
td_dependency(flatbuffers PACKAGE libflatbuffers-dev HEADER flatbuffers/flatbuffers.h)
td_dependency(lz4 PACKAGE liblz4-dev HEADER lz4frame.h LIBRARY lz4)
td_dependency(zstd PACKAGE libzstd-dev HEADER zstd.h LIBRARY zstd)
if(TENSORD_SERVER)
  td_dependency(microhttpd PACKAGE libmicrohttpd-dev HEADER microhttpd.h LIBRARY microhttpd)
  td_dependency(jansson PACKAGE libjansson-dev HEADER jansson.h LIBRARY jansson)
  td_dependency(uv PACKAGE libuv1-dev HEADER uv.h LIBRARY uv)
  td_dependency(zlib PACKAGE zlib1g-dev HEADER zlib.h LIBRARY z)
endif()
if(TENSORD_PYTHON OR TENSORD_TESTS)
  find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
  if(NOT Python_FOUND)
    list(APPEND td_missing_packages python3-dev)
  endif()
endif()
if(TENSORD_TESTS)
  td_dependency(cmocka PACKAGE libcmocka-dev HEADER cmocka.h LIBRARY cmocka)
endif()

if(td_missing_packages)
  list(JOIN td_missing_packages " " td_missing_packages)
  message(FATAL_ERROR "Some libraries are missing. On Debian 12, Ubuntu 24.04 or later, install them with\n"
                      "  sudo apt-get install ${td_missing_packages}\n")
endif()
