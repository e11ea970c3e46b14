#include "image/debug_file.h"

#include "image/elf_file.h"
#include "image/file_search.h"

#include <stdio.h>
#include <zlib.h>

/* A .gnu_debuglink section is a file's name, a NUL, padding to four bytes, and the file's CRC. */
enum { CHECKSUM_SIZE = 4, SMALLEST_DEBUGLINK = 4 + CHECKSUM_SIZE };

/* Few system calls, in a buffer that fits on a small stack. */
enum { READ_SIZE = 1 << 14 };

typedef struct {
    const char *name; /* NULL if the ELF has no such section */
    uint32_t checksum;
} debuglink;

static debuglink debuglink_of(const image *program) {
    const Elf_Data *data = elf_rawdata(elf_file_section(&program->file, ".gnu_debuglink"), NULL);
    if (!data || !data->d_buf || data->d_size < SMALLEST_DEBUGLINK)
        return (debuglink){0};
    cursor bytes = {.at = data->d_buf, .left = data->d_size, .big_endian = program->big_endian};
    cursor name = cursor_take(&bytes, bytes.left - CHECKSUM_SIZE);
    if (!memchr(name.at, '\0', name.left))
        return (debuglink){0};
    return (debuglink){.name = (const char *)name.at,
                       .checksum = (uint32_t)cursor_uint(&bytes, CHECKSUM_SIZE)};
}

static bool has_build_id(const image *program) {
    return program->build_id[0] != '\0';
}

static uint32_t checksum_of(source *in) {
    uint8_t block[READ_SIZE];
    uLong checksum = 0;
    for (;;) {
        size_t size;
        if (!source_read(in, block, sizeof block, &size) || !size)
            return (uint32_t)checksum;
        checksum = crc32(checksum, block, (uInt)size);
    }
}

static bool is_linked_file(const debuglink *wanted, const char *path, source *in) {
    if (!wanted->name || strcmp(base_name(path), wanted->name) != 0)
        return false;
    return checksum_of(in) == wanted->checksum;
}

/* A stripped copy of the image has its build id too. */
static bool adds_to_image(const elf_file *candidate, const image *program) {
    if (elf_file_debug_section(candidate, ".debug_info"))
        return true;
    return elf_file_has_symbol_table(candidate) && !elf_file_has_symbol_table(&program->file);
}

/* Close `candidate` whether or not it fits. */
static bool open_if_it_fits(elf_file *candidate, source *in, const char *path, const image *program,
                            const debuglink *wanted) {
    if (!is_elf(in->head))
        return false;
    if (!has_build_id(program) && !is_linked_file(wanted, path, in))
        return false;
    if (!elf_file_open(candidate, in))
        return false;
    char build_id[BUILD_ID_TEXT_SIZE];
    elf_file_build_id(candidate, build_id, sizeof build_id);
    return strcmp(build_id, program->build_id) == 0 && adds_to_image(candidate, program);
}

/* Returns whether the file has become the image's debug file. */
static bool try_debug_file(image *program, const debuglink *wanted, const char *path) {
    if (os_path_info(path).kind != OS_FILE_REGULAR)
        return false;
    diag quiet = {0};
    source in;
    bool fits = source_open(&in, path, &quiet);
    if (fits)
        fits = open_if_it_fits(&program->debug_file, &in, path, program, wanted);
    if (!fits)
        elf_file_close(&program->debug_file);
    source_close(&in);
    return fits;
}

/* These two look where GDB does. */
static bool try_beside_image(image *program, const debuglink *wanted) {
    static const char *const subfolders[] = {"", ".debug/"};
    if (!wanted->name)
        return false;
    int folder_size = (int)(base_name(program->path) - program->path);
    for (size_t i = 0; i < COUNT_OF(subfolders); i++) {
        char path[PATH_LIMIT];
        int size = snprintf(path, sizeof path, "%.*s%s%s", folder_size, program->path,
                            subfolders[i], wanted->name);
        if (size >= PATH_LIMIT)
            continue;
        if (try_debug_file(program, wanted, path))
            return true;
    }
    return false;
}

static bool try_in_sysroot(image *program, const debuglink *wanted, const char *sysroot) {
    if (!sysroot || !has_build_id(program))
        return false;
    char path[PATH_LIMIT];
    int size = snprintf(path, sizeof path, "%s/usr/lib/debug/.build-id/%.2s/%s.debug", sysroot,
                        program->build_id, program->build_id + 2);
    if (size >= PATH_LIMIT)
        return false;
    return try_debug_file(program, wanted, path);
}

bool find_debug_file(catalog *symbols, image *program) {
    if (elf_file_debug_section(&program->file, ".debug_info"))
        return true;
    debuglink wanted = debuglink_of(program);
    if (!wanted.name && !has_build_id(program))
        return true;
    if (try_beside_image(program, &wanted))
        return true;
    if (try_in_sysroot(program, &wanted, symbols->sysroot))
        return true;
    if (!list_elf_files(symbols))
        return false;
    for (size_t i = 0; i < symbols->files.count; i++)
        if (try_debug_file(program, &wanted, symbols->files.at[i]))
            break;
    return true;
}
