# Writes embedded.c when CMake runs, and has CMake run again when one of the files changes.

function(td_read_source variable path)
  file(READ ${CMAKE_CURRENT_SOURCE_DIR}/${path} content)
  string(REPLACE "\r" "" content "${content}") # a browser drops them before it hashes a script
  set(${variable} "${content}" PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endfunction()

function(td_escape variable content)
  string(HEX "${content}" hex)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  set(${variable} "${escaped}" PARENT_SCOPE)
endfunction()

# A policy names a script by its SHA-256 in base64, which CMake lacks.
function(td_policy_hash variable content)
  string(SHA256 hex "${content}")
  string(TOUPPER ${hex} hex)
  execute_process(COMMAND printf ${hex} COMMAND basenc --base16 --decode COMMAND basenc --base64
                  OUTPUT_VARIABLE hash OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "'sha256-${hash}'" PARENT_SCOPE)
endfunction()

td_read_source(page explorer/page.html)
td_read_source(style explorer/style.css)
td_read_source(components describe/components.json)

# One script, in which each part uses only those before it.
set(script "")
foreach(name json grid paths csv records table graph server steps file view main)
  td_read_source(part explorer/${name}.js)
  string(APPEND script "${part}")
endforeach()
td_policy_hash(script_hash "${script}")
td_policy_hash(style_hash "${style}")
string(REPLACE "@STYLE@" "${style}" page "${page}")
string(REPLACE "@SCRIPT@" "${script}" page "${page}")
td_escape(page "${page}")
td_escape(components "${components}")

file(CONFIGURE OUTPUT embedded.c @ONLY CONTENT [[
#include "api/describe/embedded.h"
static const char page[] = "@page@", components[] = "@components@";
const td_string td_explorer_page = {page, sizeof page - 1}, td_openapi_components = {components, sizeof components - 1};
const char td_explorer_policy[] = "default-src 'none'; script-src @script_hash@; style-src @style_hash@; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";
]])
