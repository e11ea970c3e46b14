# Routes the kernel's calls of `symbol` through __wrap_<symbol>. `source` is the file, in Zephyr's
# tree, that defines it. The linker sees only calls between objects, so link-time optimisation has
# to leave that file alone.
function(scfw_wrap symbol source)
  zephyr_link_libraries(-Wl,--wrap=${symbol})
  if(NOT CONFIG_LTO)
    return()
  endif()
  if(NOT EXISTS ${ZEPHYR_BASE}/${source})
    message(FATAL_ERROR "With CONFIG_LTO, CONFIG_SCFW needs ${source}, which this version of "
      "Zephyr lacks. Turn one of the two off.")
  endif()
  set_property(GLOBAL APPEND PROPERTY SCFW_WRAPPED_SOURCES ${ZEPHYR_BASE}/${source})
endfunction()

# A file's options count in the directory that defines its library.
function(scfw_keep_wrapped_sources_from_lto)
  get_property(sources GLOBAL PROPERTY SCFW_WRAPPED_SOURCES)
  get_property(libraries GLOBAL PROPERTY ZEPHYR_LIBS)
  set_property(SOURCE ${sources} TARGET_DIRECTORY zephyr kernel ${libraries}
    APPEND PROPERTY COMPILE_OPTIONS $<TARGET_PROPERTY:compiler,prohibit_lto>)
endfunction()

if(CONFIG_LTO)
  # It would not see the wrappers in assembly either.
  zephyr_library_compile_options($<TARGET_PROPERTY:compiler,prohibit_lto>)
  # This holds the weak, empty defaults of a timer driver's functions. GCC 12 inlines them in place
  # of those of a driver that it does not see.
  set_property(GLOBAL APPEND PROPERTY SCFW_WRAPPED_SOURCES
    ${ZEPHYR_BASE}/drivers/timer/sys_clock_init.c)
  # The kernel's library is defined after all modules.
  cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} CALL scfw_keep_wrapped_sources_from_lto)
endif()
