/* Finds the separate file that holds an ELF's DWARF, and perhaps its symbols. */
#ifndef SCFW_IMAGE_DEBUG_FILE_H
#define SCFW_IMAGE_DEBUG_FILE_H

#include "image/catalog.h"

/* Opens program->debug_file if one with its build id or its .gnu_debuglink checksum exists. To find
 * none is no failure. */
bool find_debug_file(catalog *symbols, image *program);

#endif
