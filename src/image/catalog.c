#include "image/catalog.h"

#include "image/elf_file.h"
#include "image/file_search.h"
#include "image/symbol_list.h"

#include <errno.h>
#include <sys/stat.h>

static bool load_elf(catalog *symbols, image *program, source *in) {
    return elf_file_open(&program->file, in) && image_read_layout(program) &&
           find_debug_file(symbols, program);
}

static bool is_same_file(const image *a, const image *b) {
    return a->offset == b->offset &&
           os_is_same_file(os_open_file_info(a->file.handle), os_open_file_info(b->file.handle));
}

/* Takes ownership of the image. */
static bool keep(image_list *images, image *program, bool is_loaded) {
    bool is_new = true;
    for (size_t i = 0; is_loaded && i < images->count; i++)
        is_new &= !is_same_file(images->at[i], program);
    if (is_loaded && is_new && VEC_PUSH(images, program))
        return true;
    image_free(program);
    return is_loaded && !is_new;
}

bool catalog_add_elf(catalog *symbols, source *in, const uint64_t *offset) {
    image *program = image_new(in->name);
    diag quiet = {0};
    bool ok = program && load_elf(symbols, program, in);
    if (ok && symbols->tolerates_stripped)
        ok = image_read_symbols(program, &quiet) || quiet.status != SCFW_OK;
    else
        ok = ok && image_read_symbols(program, in->log);
    if (ok && program->relocatable && !offset && !symbols->tolerates_stripped)
        ok = diag_fail(in->log, SCFW_BAD_INPUT,
                       "%s: an object file has no addresses of its own; give the linked ELF, or "
                       "the address of its .text as %s@0xADDRESS",
                       in->name, in->name);
    if (ok && offset)
        program->offset = *offset;
    return keep(&symbols->given, program, ok);
}

bool catalog_add_list(catalog *symbols, const char *path) {
    source in;
    image *program = source_open(&in, path, symbols->log) ? image_new(in.name) : NULL;
    bool ok = program && image_read_list(program, &in);
    source_close(&in);
    return keep(&symbols->given, program, ok);
}

bool catalog_add_build_directory(catalog *symbols, const char *path) {
    path_list images = {0};
    bool ok =
        list_build_images(path, &images) &&
        (images.count || diag_fail(symbols->log, SCFW_BAD_INPUT,
                                   "%s: a directory with no zephyr/zephyr.elf in it; give a file "
                                   "or a Zephyr build directory, or search it with --debug-path",
                                   path));
    for (size_t i = 0; ok && i < images.count; i++) {
        source in;
        ok = source_open(&in, images.at[i], symbols->log) && catalog_add_elf(symbols, &in, NULL);
        source_close(&in);
    }
    path_list_free(&images);
    return ok;
}

bool catalog_add_folders(catalog *symbols, const char *paths) {
    for (size_t size; *paths; paths += size + (paths[size] != '\0')) {
        size = strcspn(paths, ":");
        if (size && !path_list_add(&symbols->folders, (span){paths, size}))
            return false;
        struct stat status;
        const char *folder = size ? symbols->folders.at[symbols->folders.count - 1] : ".";
        if (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode))
            diag_warn(symbols->log,
                      "%s: no such directory, so nothing is searched there; check --debug-path",
                      folder);
    }
    return true;
}

bool catalog_try_load(catalog *symbols, const char *path, image **program) {
    diag quiet = {0};
    source in;
    *program = source_open(&in, path, &quiet) ? image_new(path) : NULL;
    bool ok = *program && load_elf(symbols, *program, &in) && image_read_symbols(*program, &quiet);
    source_close(&in);
    if (ok && !(*program)->relocatable)
        return true;
    image_free(*program);
    *program = NULL;
    return ok || quiet.status != SCFW_OK;
}

bool catalog_keep_archived(catalog *symbols, image *program) {
    return VEC_PUSH(&symbols->archived, program);
}

static void free_images(image_list *images) {
    for (size_t i = 0; i < images->count; i++)
        image_free(images->at[i]);
    free(images->at);
}

void catalog_free(catalog *symbols) {
    free_images(&symbols->given);
    free_images(&symbols->archived);
    path_list_free(&symbols->folders);
    path_list_free(&symbols->files);
    free(symbols->sysroot);
}
