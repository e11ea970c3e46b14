#include "session/copies.h"

#include <zlib.h>

/* A table's key. Two checksums of unlike kinds make a chance match negligible. */
typedef struct {
    uint64_t size;
    uint32_t crc, adler;
} file_digest;

typedef struct {
    table files_by_size; /* how many there are */
    table first_paths;   /* by digest */
    char *buffer;
    profile *model;
} copy_finder;

/* 0 for a pipe, which can be read only once. */
static uint64_t size_of_input(const waiting_input *input) {
    return input->pipe.name ? 0 : os_path_info(input->path).size;
}

static bool count_sizes(copy_finder *finder, const input_list *inputs) {
    for (size_t i = 0; i < inputs->count; i++) {
        uint64_t size = size_of_input(&inputs->at[i]);
        uint64_t *files = table_put(&finder->files_by_size, &size, sizeof size);
        if (!files)
            return false;
        *files += 1;
    }
    return true;
}

static bool shares_its_size(const copy_finder *finder, const waiting_input *input) {
    uint64_t size = size_of_input(input);
    id entry = table_find(&finder->files_by_size, &size, sizeof size);
    if (!size || entry == NO_ID)
        return false;
    const uint64_t *files = table_value(&finder->files_by_size, entry);
    return *files > 1;
}

static bool digest_source(source *in, char *buffer, file_digest *digest) {
    for (;;) {
        size_t size;
        if (!source_read(in, buffer, SOURCE_READ_SIZE, &size))
            return false;
        if (!size)
            return true;
        digest->size += size;
        digest->crc = (uint32_t)crc32_z(digest->crc, (const Bytef *)buffer, size);
        digest->adler = (uint32_t)adler32_z(digest->adler, (const Bytef *)buffer, size);
    }
}

/* Sets *original to the path of an earlier file with the input's bytes, or to NULL. */
static bool find_original(copy_finder *finder, const waiting_input *input, const char **original) {
    *original = NULL;
    if (!shares_its_size(finder, input))
        return true;
    source in = {0};
    file_digest digest = {0};
    bool ok = source_open(&in, input->path, finder->model->log);
    if (ok)
        ok = digest_source(&in, finder->buffer, &digest);
    source_close(&in);
    if (!ok)
        return false;
    const char **first_path = table_put(&finder->first_paths, &digest, sizeof digest);
    if (!first_path)
        return false;
    *original = *first_path;
    if (!*first_path)
        *first_path = input->path;
    return true;
}

/* A copy's path becomes NULL. */
static bool drop_if_copy(copy_finder *finder, waiting_input *input) {
    const char *original;
    if (!find_original(finder, input, &original))
        return false;
    if (!original)
        return true;
    doubt found = {.kind = DOUBT_REPEATED, .file = input->path};
    if (!doubts_add(&finder->model->doubts, found,
                    "this is the same capture as %s, so it is no more evidence, and was left out",
                    original))
        return false;
    free(input->path);
    input->path = NULL;
    return true;
}

static void close_up(input_list *inputs) {
    size_t kept = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        if (!inputs->at[i].path)
            continue;
        inputs->at[kept] = inputs->at[i];
        kept++;
    }
    inputs->count = kept;
}

bool leave_out_copies(input_list *inputs, profile *model) {
    if (inputs->count <= 1)
        return true;
    copy_finder finder = {.files_by_size = TABLE_OF(uint64_t),
                          .first_paths = TABLE_OF(const char *),
                          .buffer = malloc(SOURCE_READ_SIZE),
                          .model = model};
    bool ok = finder.buffer && count_sizes(&finder, inputs);
    for (size_t i = 0; ok && i < inputs->count; i++)
        ok = drop_if_copy(&finder, &inputs->at[i]);
    close_up(inputs);
    table_clear(&finder.files_by_size);
    table_clear(&finder.first_paths);
    free(finder.buffer);
    return ok;
}
