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
    /* These count among the distinct kernel addresses. */
    uint64_t unlisted; /* in no function of the symbol list */
    uint64_t named;    /* by both perf and the list */
    uint64_t renamed;  /* of those, differently */
    text name;
} perf_symbols;

perf_symbols perf_symbols_new(catalog *symbols);
/* May replace the frame's name and offset, with a name that lasts until the next call. */
bool perf_symbols_rename(perf_symbols *names, perf_frame *step, bool is_kernel, bool is_return);
/* Fails if the symbol list clearly is another kernel's, unless forced. */
bool perf_symbols_check_list(const perf_symbols *names, const reader_input *input);
void perf_symbols_free(perf_symbols *names);

#endif
