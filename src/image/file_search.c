#include "image/file_search.h"

#include "base/text.h"
#include "image/elf_file.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { FOLDER_DEPTH_LIMIT = 12, PATH_LIMIT = 4096 };

bool path_list_add(path_list *paths, span path) {
    char *copy = VEC_RESERVE(paths, 1) ? strndup(path.at, path.size) : NULL;
    if (copy)
        paths->at[paths->count++] = copy;
    return copy != NULL;
}

void path_list_free(path_list *paths) {
    for (size_t i = 0; i < paths->count; i++)
        free(paths->at[i]);
    free(paths->at);
    *paths = (path_list){0};
}

static int by_path(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static bool join(char path[PATH_LIMIT], const char *folder, const char *name) {
    return snprintf(path, PATH_LIMIT, "%s%s%s", folder, span_ends(span_of(folder), "/") ? "" : "/",
                    name) < PATH_LIMIT;
}

static bool list_folder(const char *folder, path_list *entries) {
    DIR *directory = opendir(folder);
    bool ok = true;
    char path[PATH_LIMIT];
    for (const struct dirent *entry; ok && directory && (entry = readdir(directory));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            join(path, folder, entry->d_name))
            ok = path_list_add(entries, span_of(path));
    if (directory)
        closedir(directory);
    VEC_SORT(entries, by_path);
    return ok;
}

/* A Zephyr build leaves object files and earlier link stages beside its image. */
static bool is_linked_elf(const char *path) {
    span name = span_of(base_name(path));
    if (span_ends(name, ".o") || span_ends(name, ".obj") || span_starts(name, "zephyr_pre"))
        return false;
    char head[SELFMAG];
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(head, 1, sizeof head, file) : 0;
    if (file)
        fclose(file);
    return is_elf((span){head, size});
}

static bool collect(const char *folder, unsigned depth, path_list *files) {
    path_list entries = {0};
    bool ok = list_folder(folder, &entries);
    for (size_t i = 0; ok && i < entries.count; i++) {
        const char *path = entries.at[i];
        struct stat status;
        if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
            ok = depth >= FOLDER_DEPTH_LIMIT || !strcmp(base_name(path), "CMakeFiles") ||
                 collect(path, depth + 1, files);
        else if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && is_linked_elf(path))
            ok = path_list_add(files, span_of(path));
    }
    path_list_free(&entries);
    return ok;
}

bool list_elf_files(catalog *symbols) {
    if (symbols->files_listed)
        return true;
    symbols->files_listed = true;
    for (size_t i = 0; i < symbols->folders.count; i++)
        if (!collect(symbols->folders.at[i], 0, &symbols->files))
            return false;
    return !symbols->sysroot || collect(symbols->sysroot, 0, &symbols->files);
}

typedef struct {
    image *program;
    const char *name;
    uint32_t checksum;
} debug_link;

static debug_link debug_link_of(image *program) {
    debug_link link = {program, NULL, 0};
    Elf_Data *data = elf_rawdata(elf_file_section(&program->file, ".gnu_debuglink"), NULL);
    if (!data || !data->d_buf || data->d_size < 8 || !memchr(data->d_buf, 0, data->d_size - 4))
        return link;
    cursor checksum = {(const uint8_t *)data->d_buf + data->d_size - 4, 4, program->big_endian,
                       false};
    return (debug_link){program, data->d_buf, (uint32_t)cursor_uint(&checksum, 4)};
}

static bool has_checksum(source *in, uint32_t wanted) {
    uint8_t block[1 << 14];
    uLong checksum = 0;
    for (size_t size; source_read(in, block, sizeof block, &size) && size;)
        checksum = crc32(checksum, block, (uInt)size);
    return checksum == wanted;
}

static bool try_debug_file(const debug_link *link, const char *path) {
    image *program = link->program;
    diag quiet = {0};
    source in = {0};
    struct stat status;
    char build_id[sizeof program->build_id] = "";
    bool fits = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                source_open(&in, path, &quiet) && is_elf(in.head) &&
                (*program->build_id || (link->name && !strcmp(base_name(path), link->name) &&
                                        has_checksum(&in, link->checksum))) &&
                elf_file_open(&program->debug_file, &in);
    if (fits)
        elf_file_build_id(&program->debug_file, build_id, sizeof build_id);
    bool adds_something = elf_file_section(&program->debug_file, ".debug_info") ||
                          (elf_file_has_symbol_table(&program->debug_file) &&
                           !elf_file_has_symbol_table(&program->file));
    fits = fits && !strcmp(build_id, program->build_id) && adds_something;
    if (!fits)
        elf_file_close(&program->debug_file);
    source_close(&in);
    return fits;
}

static bool try_usual_places(const catalog *symbols, const debug_link *link) {
    const image *program = link->program;
    char path[PATH_LIMIT];
    int folder_size = (int)(base_name(program->path) - program->path);
    for (int hidden = 0; link->name && hidden < 2; hidden++)
        if (snprintf(path, sizeof path, "%.*s%s%s", folder_size, program->path,
                     hidden ? ".debug/" : "", link->name) < PATH_LIMIT &&
            try_debug_file(link, path))
            return true;
    return symbols->sysroot && *program->build_id &&
           snprintf(path, sizeof path, "%s/usr/lib/debug/.build-id/%.2s/%s.debug", symbols->sysroot,
                    program->build_id, program->build_id + 2) < PATH_LIMIT &&
           try_debug_file(link, path);
}

bool find_debug_file(catalog *symbols, image *program) {
    debug_link link = debug_link_of(program);
    if (elf_file_section(&program->file, ".debug_info") || (!link.name && !*program->build_id) ||
        try_usual_places(symbols, &link))
        return true;
    if (!list_elf_files(symbols))
        return false;
    for (size_t i = 0; i < symbols->files.count && !try_debug_file(&link, symbols->files.at[i]);)
        i++;
    return true;
}

static bool add_if_present(const char *folder, const char *name, path_list *images) {
    char path[PATH_LIMIT];
    return !join(path, folder, name) || access(path, F_OK) != 0 ||
           path_list_add(images, span_of(path));
}

bool list_build_images(const char *directory, path_list *images) {
    path_list entries = {0};
    bool ok = add_if_present(directory, "zephyr/zephyr.elf", images) &&
              (images->count || add_if_present(directory, "zephyr.elf", images)) &&
              (images->count || list_folder(directory, &entries));
    for (size_t i = 0; ok && i < entries.count; i++)
        ok = add_if_present(entries.at[i], "zephyr/zephyr.elf", images);
    path_list_free(&entries);
    return ok;
}
