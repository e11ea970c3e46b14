/* The lines of `perf script` and of `perf trace --max-stack`. */
#ifndef SCFW_IMPORT_PERF_LINE_H
#define SCFW_IMPORT_PERF_LINE_H

#include "base/span.h"
#include "stream/sample.h"

typedef struct {
    span name; /* without its offset; empty if perf had none */
    span module;
    uint64_t address, offset;
    bool has_address;
} perf_frame;

typedef struct {
    span command, pid, tid; /* empty if absent */
    span event;
    uint64_t period;
    uint64_t time_ns; /* or NO_TIME */
    uint32_t cpu;
    bool has_cpu;
    bool is_trace; /* from perf trace, and not perf script */
    span rest;     /* without a call chain, the sampled frame stands here */
} perf_header;

/* What is known of the frames' first field, which may look like an address and be a name. */
typedef enum { CHAIN_UNKNOWN, CHAIN_WITH_ADDRESSES, CHAIN_OF_NAMES } chain_layout;

/* A line of a call chain, which is not empty. */
bool parse_chain_line(span line, chain_layout layout, perf_frame *out);
bool parse_perf_header(span line, perf_header *out);
/* False if the header does not end in a frame. */
bool parse_sampled_frame(const perf_header *header, perf_frame *out);
/* `start` is the beginning of the text, and `is_all` says whether it is all of it. */
bool looks_like_perf(span start, bool is_all);

#endif
