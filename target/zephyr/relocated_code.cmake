# Writes the header that lists the memories to which zephyr_code_relocate moves something.
function(scfw_list_relocations header)
  set(directives "")
  if(CONFIG_SCFW_RELOCATED_CODE)
    # Each is LOCATION:FLAGS:FILES. Zephyr keeps them in one of these two, by its version.
    get_property(newer TARGET code_data_relocation_target PROPERTY INTERFACE_SOURCES)
    get_property(older TARGET code_data_relocation_target PROPERTY COMPILE_DEFINITIONS)
    string(REGEX MATCHALL "[\n|][A-Za-z0-9_]+( :[A-Za-z0-9_]+)?:(NO)?COPY" directives
      "${newer}|${older}")
  endif()

  set(memories "")
  foreach(directive IN LISTS directives)
    # A location is the memory's name, and may go on with _TEXT, _DATA or an alignment.
    string(REGEX MATCH "[A-Za-z0-9]+" memory "${directive}")
    string(TOLOWER "${memory}" memory)
    list(APPEND memories "action(${memory})")
  endforeach()
  list(REMOVE_DUPLICATES memories)
  list(JOIN memories " " actions)
  file(CONFIGURE OUTPUT "${header}" CONTENT "#define SCFW_FOR_EACH_RELOCATION(action) ${actions}\n")
endfunction()

# The application's own directives come after all modules, so the list has to wait for its end.
set(folder "${CMAKE_CURRENT_BINARY_DIR}/generated")
zephyr_library_include_directories("${folder}")
cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
  CALL scfw_list_relocations [[${folder}/scfw_relocated.h]])")
