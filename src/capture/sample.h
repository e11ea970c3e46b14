/* What the capture readers hand on: dumps of raw samples. */
#ifndef SCFW_CAPTURE_SAMPLE_H
#define SCFW_CAPTURE_SAMPLE_H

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
    SAMPLE_THREAD_SHIFT = 32,
};

static inline size_t sample_size(uint64_t header) {
    return header & 0xffff;
}

typedef struct {
    const char *file;
    uint64_t number; /* within the file, from 1 */
    uint64_t line;
    uint64_t lost_samples;
    uint64_t lost_words;
    bool damaged; /* even if no loss could be counted */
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
