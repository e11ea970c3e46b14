/* Looks for ELF files on this machine's disks, and nowhere else. */
#ifndef SCFW_IMAGE_FILE_SEARCH_H
#define SCFW_IMAGE_FILE_SEARCH_H

#include "image/catalog.h"

bool path_list_add(path_list *paths, span path);
void path_list_free(path_list *paths);

/* Fills symbols->files, in a fixed order. */
bool list_elf_files(catalog *symbols);
/* Opens program->debug_file if one with its build id or its .gnu_debuglink checksum exists. */
bool find_debug_file(catalog *symbols, image *program);
bool list_build_images(const char *directory, path_list *images);

#endif
