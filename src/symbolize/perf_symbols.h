/* Names the frames of perf text from symbol lists, ELF files and a sysroot. */
#ifndef SCFW_SYMBOLIZE_PERF_SYMBOLS_H
#define SCFW_SYMBOLIZE_PERF_SYMBOLS_H

#include "base/text.h"
#include "image/catalog.h"
#include "import/perf_line.h"

typedef struct {
    catalog *symbols;
    table modules;          /* by path; the values are images, or NULL */
    table kernel_addresses; /* the distinct ones */
    uint64_t unlisted, named, renamed;
    text name;
} perf_symbols;

perf_symbols perf_symbols_new(catalog *symbols);
/* A perf_options.rename function. */
bool perf_symbols_rename(void *context, perf_frame *frame, bool is_kernel, bool is_return);
/* Fails if the symbol list clearly is another kernel's, unless forced. */
bool perf_symbols_judge(const perf_symbols *state, const char *file, bool force);
void perf_symbols_free(perf_symbols *state);

#endif
