execute_process(COMMAND ${Python_EXECUTABLE} -c "import sysconfig; print(sysconfig.get_config_var('Py_GIL_DISABLED'))"
                OUTPUT_VARIABLE is_free_threaded OUTPUT_STRIP_TRAILING_WHITESPACE)
if(is_free_threaded STREQUAL "1")
  message(FATAL_ERROR "tensord's engine does not run on free-threaded Python, which ${Python_EXECUTABLE} is. Use the "
                      "usual build of Python, or install the client alone: pip install ./clients/python")
endif()

# In the build, `python` is a folder for PYTHONPATH: the package's sources together with this build's engine.
set(package ${PROJECT_BINARY_DIR}/python/tensord)
configure_file(built_package.py.in ${package}/__init__.py @ONLY)

add_library(td_python MODULE backfill.c call.c gather.c inputs.c json_text.c module.c numpy.c outcome.c outputs.c
                             row_json.c text.c wire_strings.c)
target_include_directories(td_python SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
target_compile_definitions(td_python PRIVATE Py_LIMITED_API=0x030A0000)
target_link_libraries(td_python PRIVATE td_core)
target_link_options(td_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(td_python PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
                                           LIBRARY_OUTPUT_DIRECTORY ${package})
install(TARGETS td_python LIBRARY DESTINATION tensord COMPONENT python EXCLUDE_FROM_ALL)
