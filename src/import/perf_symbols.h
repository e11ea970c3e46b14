/* Names the frames of perf text from symbol lists, ELF files and a sysroot. */
#ifndef SCFW_IMPORT_PERF_SYMBOLS_H
#define SCFW_IMPORT_PERF_SYMBOLS_H

#include "base/text.h"
#include "import/perf_line.h"
#include "stream/reader.h"

typedef struct {
    catalog *symbols;
    table modules;          /* by path; the values are images, or NULL */
    table kernel_addresses; /* the distinct ones */
    uint64_t unlisted, named, renamed;
    text name;
} perf_symbols;

perf_symbols perf_symbols_new(catalog *symbols);
/* May replace the frame's name and offset, with a name that lasts until the next call. */
bool perf_symbols_rename(perf_symbols *state, perf_frame *step, bool is_kernel, bool is_return);
/* Fails if the symbol list clearly is another kernel's, unless forced. */
bool perf_symbols_judge(const perf_symbols *state, const reader_input *input);
void perf_symbols_free(perf_symbols *state);

#endif
