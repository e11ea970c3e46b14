/* The one model between all readers and writers. Everything in it is interned: equal strings,
 * functions, frames and stacks have equal ids. Frames are unmerged and unfiltered. */
#ifndef SCFW_PROFILE_PROFILE_H
#define SCFW_PROFILE_PROFILE_H

#include "base/diag.h"
#include "base/span.h"
#include "base/table.h"

enum { DISTINCT_STACK_LIMIT = 1 << 24, NAME_LIMIT = 1 << 18 };

enum {
    FUNCTION_SHOWS_FILE = 1, /* another function has its name */
    FUNCTION_SHOWS_IMAGE = 2,
    FUNCTION_UNKNOWN = 4,
    FUNCTION_KERNEL = 8,
};

/* Strings, or NO_ID. The name and the file are its identity; `symbol` is the raw spelling. */
typedef struct {
    id name, symbol, file, image;
    uint32_t flags;
} function;

typedef enum { FRAME_PC, FRAME_RETURN, FRAME_INLINED, FRAME_KIND_COUNT } frame_kind;

/* What the output does not need stays 0, or NO_ID for `source`. */
typedef struct {
    uint64_t address;
    uint64_t offset; /* from the function's start */
    id function, source;
    uint32_t line, kind;
} frame;

enum {
    STACK_INTERRUPT = 1,
    STACK_TRUNCATED = 2,
    STACK_APPROXIMATE = 4,
    STACK_PROCESS = 8, /* the thread is a Linux process, shown as the root */
};

typedef struct {
    id thread;
    uint32_t cpu, flags;
} stack_owner;

typedef struct {
    uint64_t count, weight;
} tally;

typedef struct {
    stack_owner owner;
    const id *frames; /* leaf first */
    size_t depth;
    tally total;
} stack;

typedef struct {
    id name, build_id, checksum;
} firmware;

typedef struct {
    uint64_t dumps, overflowed_dumps;
    uint64_t lost_samples;
    uint64_t rate_millihertz; /* 0 unless every capture gave about the same one */
    uint64_t rated_samples;   /* those taken at a known rate */
    bool may_alias;           /* some sampler ran on a fixed period */
} capture_health;

typedef struct profile profile;

/* Lets an output with a line for each sample stream. */
typedef bool sample_observer(void *context, const profile *model, id stack_id, tally added);

struct profile {
    diag *log;
    table strings, functions, frames, stacks;
    table firmwares;
    table image_functions; /* the string ids of all function names, sampled or not */
    tally total;
    capture_health health;
    sample_observer *observer;
    void *observer_context;
    id_list scratch;
};

profile profile_empty(diag *log);
void profile_free(profile *model);

/* These return NO_ID on failure, and pass on a NO_ID that they cannot do without. */
id profile_string(profile *model, span string);
id profile_function(profile *model, function added);
id profile_named_function(profile *model, span name, uint32_t flags);
id profile_frame(profile *model, frame added);
id profile_stack(profile *model, stack_owner owner, const id *frames, size_t depth);

/* Sets *string to NO_ID for NULL. */
bool profile_optional_string(profile *model, const char *chars, id *string);
bool profile_add_firmware(profile *model, const char *name, const char *build_id,
                          const char *checksum);
bool profile_add_image_function(profile *model, span name);
bool profile_count(profile *model, id stack_id, tally added);
void profile_add_rate(profile *model, uint64_t millihertz, uint64_t samples);
/* Samples a second, or 0 if not all samples share a known rate. */
double profile_rate(const profile *model);

/* NULL for NO_ID. */
static inline const char *string_at(const profile *model, id string) {
    return string == NO_ID ? NULL : table_key(&model->strings, string);
}

static inline const function *function_at(const profile *model, id index) {
    return table_key(&model->functions, index);
}

static inline const frame *frame_at(const profile *model, id index) {
    return table_key(&model->frames, index);
}

stack stack_at(const profile *model, id index);

static inline void tally_add(tally *sum, tally added) {
    sum->count += added.count;
    sum->weight += added.weight;
}

typedef struct {
    uint64_t frames, unknown_frames, unknown_samples, truncated, approximate;
} stack_quality;

stack_quality profile_quality(const profile *model);

#endif
