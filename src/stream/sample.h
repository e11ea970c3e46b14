/* What the capture readers hand on: dumps of raw samples. */
#ifndef SCFW_STREAM_SAMPLE_H
#define SCFW_STREAM_SAMPLE_H

#include "base/diag.h"
#include "base/vec.h"

enum { DEPTH_LIMIT = 4096 };

typedef VEC(uint64_t) word_list;

/* A batch is a run of samples, each a header word and then its words, leaf first. The header is
 * the number of words, these flags, and the thread's number above them. An intact printbuf is
 * therefore a batch as it stands. */
typedef struct {
    const uint64_t *words;
    size_t count;
} sample_batch;

enum {
    SAMPLE_SCANNED = 1 << 16,   /* candidates from a stack scan, some of them stale */
    SAMPLE_TRUNCATED = 1 << 17, /* the target stopped before the root */
    SAMPLE_INTERRUPT = 1 << 18,
    SAMPLE_LINKED = 1 << 19,  /* a scan's first candidate is the link register */
    SAMPLE_SUSPECT = 1 << 20, /* lost lines may have joined two samples into this one */
    SAMPLE_SPARSE = 1 << 21,  /* registers and stack words, as below */
    SAMPLE_UNWOUND = 1 << 22, /* on the host, so it needs no repair */
    SAMPLE_GUESSED = 1 << 23, /* unwound, with a step that no rule gave */
    SAMPLE_THREAD_SHIFT = 32,
};

/* A sparse sample holds these registers, then each kept stack word's address and value, from SP
 * up. The target sends no stack address, so all stacks are taken to end at SPARSE_STACK_TOP. */
enum { SPARSE_PC, SPARSE_SP, SPARSE_FRAME, SPARSE_LINK, SPARSE_SECOND_LINK, SPARSE_REGISTER_COUNT };
#define SPARSE_STACK_TOP ((uint64_t)1 << 62)
#define SPARSE_STACK_REACH ((uint64_t)1 << 32)
#define SPARSE_NOTHING UINT64_MAX
#define SPARSE_EXCEPTION_RETURN (UINT64_MAX - 2)

static inline size_t sample_size(uint64_t header) {
    return header & 0xffff;
}

typedef struct {
    const char *file;
    uint64_t number; /* within the file, from 1 */
    uint64_t line;
    uint64_t lost_samples;
    const struct recording *recording; /* NULL for a printbuf */
    bool is_unfinished; /* a long recording comes in parts, each with its own begin and end */
    bool damaged;       /* even if no loss could be counted */
    bool overflowed;
} dump_info;

/* The dump and the batch are borrowed for the call. */
typedef struct {
    void *self;
    bool (*begin)(void *self, const dump_info *dump);
    bool (*take)(void *self, const dump_info *dump, sample_batch batch);
    bool (*end)(void *self, const dump_info *dump);
    /* These two help to tell counts from addresses in a damaged dump. */
    bool (*is_code)(void *self, uint64_t address);
    uint64_t lowest_code;
} sample_sink;

#define EVERY_DUMP 0
#define LAST_DUMP UINT64_MAX

/* One reading of one file. */
typedef struct {
    const char *file;
    diag *log;
    const sample_sink *sink;
    uint64_t wanted; /* a dump's number, or one of the above */
    uint64_t dump_count;
    uint64_t stray_samples; /* lost outside any dump */
} capture;

/* Gives the next dump its number, and says whether the user wants it. */
static inline bool capture_next_dump(capture *reading, uint64_t line, dump_info *dump) {
    *dump = (dump_info){.file = reading->file, .number = ++reading->dump_count, .line = line};
    return reading->wanted == EVERY_DUMP || reading->wanted == dump->number;
}

#endif
