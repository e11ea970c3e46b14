/* Folders and symbolic links, as the operating system has them. */
#ifndef SCFW_OS_FOLDER_H
#define SCFW_OS_FOLDER_H

#include <stdbool.h>

/* Returns false to stop. The name lasts until it returns. */
typedef bool (*os_entry_fn)(const char *name, void *context);

/* Calls `visit` for each entry but "." and "..", in no particular order. A folder that cannot be
 * read has no entries. False if `visit` stopped it. */
bool os_list_folder(const char *path, os_entry_fn visit, void *context);
bool os_is_symbolic_link(const char *path);

#endif
