/* Looks for ELF files on this machine's disks, and nowhere else. */
#ifndef SCFW_IMAGE_FILE_SEARCH_H
#define SCFW_IMAGE_FILE_SEARCH_H

#include "image/catalog.h"

/* As PATH_MAX on Linux. Longer paths are passed over. */
enum { PATH_LIMIT = 4096 };

/* Adds a copy. */
bool path_list_add(path_list *paths, span path);
void path_list_free(path_list *paths);

/* Fills symbols->files, in a fixed order, unless that has been done. */
bool list_elf_files(catalog *symbols);
/* The image in a Zephyr build directory, or those in the folders that sysbuild makes there. */
bool list_build_images(const char *directory, path_list *images);

#endif
