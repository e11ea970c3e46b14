/* The one model between all readers and writers. Everything in it is interned: equal strings,
 * functions, frames and stacks have equal ids. Frames are unmerged and unfiltered. */
#ifndef SCFW_PROFILE_PROFILE_H
#define SCFW_PROFILE_PROFILE_H

#include "base/diag.h"
#include "base/span.h"
#include "base/table.h"
#include "profile/doubts.h"
#include "profile/sample_sum.h"
#include "profile/timeline.h"
#include "stream/timing.h"
#include "stream/truncation.h"

enum {
    /* So many stacks take gigabytes; an error serves the user better than a machine that swaps. */
    DISTINCT_STACK_LIMIT = 1 << 24,
    /* In bytes. It leaves room for C++ templates, so a longer name is a sign of damage. */
    NAME_LIMIT = 1 << 18,
};

/* The root of idle time in firmware that has no idle function known to us. */
#define IDLE_FRAME_NAME "[idle]"
/* Stands for the frames that a stack lacks towards its root. */
#define TRUNCATED_FRAME_NAME "[truncated]"
/* The root of a stack in which some callers may be wrong. */
#define GUESSED_FRAME_NAME "[guessed]"
/* Stands for whatever ran while a sample was due and could not be taken. */
#define MASKED_FRAME_NAME "[interrupts masked]"

/* What a profile can hold beyond function names. Each costs time and memory, so a session reads
 * only what it is asked for. */
enum {
    DETAIL_ADDRESSES = 1,
    DETAIL_SOURCES = 2, /* lines and inlined frames */
    /* All that a budget may be about: inlined frames, other names, and unsampled functions. */
    DETAIL_ALL_NAMES = 4,
    DETAIL_TIMES = 8, /* the timeline; a format that asks for it can also do without */
    EVERY_DETAIL = DETAIL_ADDRESSES | DETAIL_SOURCES | DETAIL_ALL_NAMES | DETAIL_TIMES,
};

enum {
    FUNCTION_SHOWS_FILE = 1,  /* another function has its name */
    FUNCTION_SHOWS_IMAGE = 2, /* another image has a function of its name */
    FUNCTION_UNKNOWN = 4,
    FUNCTION_KERNEL = 8, /* of the Linux kernel */
};

/* Strings, or NO_ID. The name and the file are its identity; `symbol` is the raw spelling. */
typedef struct {
    id name, symbol, file, image;
    uint32_t flags; /* FUNCTION_ flags */
} function;

typedef enum { FRAME_PC, FRAME_RETURN, FRAME_INLINED, FRAME_KIND_COUNT } frame_kind;

/* What the output does not need stays 0, or NO_ID for `source`. */
typedef struct {
    uint64_t address;
    uint64_t offset; /* from the function's start */
    id function;
    id source; /* the path, a string */
    uint32_t line;
    uint32_t kind; /* a frame_kind */
} frame;

/* What another name has to do with the code of a function. Saved profiles hold these numbers. */
typedef enum {
    RELATION_ALIAS,    /* it names the same function, or a part of it */
    RELATION_FOLDED,   /* another function with equal code, of which only one copy was kept */
    RELATION_SHARED,   /* another routine, which runs on into this one */
    RELATION_POSSIBLE, /* a function that some of the samples may belong to */
    RELATION_ORIGINAL, /* the full name of a function that the inlined frames may be copies of */
    RELATION_COUNT
} name_relation;

/* A name that a function's code goes by, but that no frame shows. */
typedef struct {
    id shown;            /* the function */
    id name, symbol;     /* strings, as in a function */
    uint32_t relation;   /* a name_relation */
    uint32_t start, end; /* the offsets of the part that it names; both 0 for the whole */
} other_name;

enum {
    STACK_INTERRUPT = 1,
    STACK_TRUNCATED = 2,
    STACK_APPROXIMATE = 4, /* some callers are guessed */
    STACK_PROCESS = 8,     /* the thread is a Linux process, shown as the root */
};
/* The flags from this bit up hold the `truncation` of a stack that is STACK_TRUNCATED. */
enum { STACK_TRUNCATION_SHIFT = 4 };

typedef struct {
    id thread; /* a string, or NO_ID */
    uint32_t cpu;
    uint32_t flags; /* STACK_ flags */
    id task; /* for perf text the string "PID/TID COMMAND", which `thread` is made of; else NO_ID */
} stack_owner;

typedef struct {
    stack_owner owner;
    const id *frames; /* leaf first */
    size_t depth;
    sample_sum total;
} stack;

/* Strings; the last two may be NO_ID. */
typedef struct {
    id name, build_id, checksum;
} firmware;

/* Sums over the recordings, of n samples each, that came k times. */
typedef struct {
    double distinct; /* of n */
    double all;      /* of n k */
    double squares;  /* of n k^2 */
} repeat_sums;

enum { MILLIHERTZ_IN_A_HERTZ = 1000 };

/* Samples that were taken at about one rate. Its fields mean what the profile's do. */
typedef struct {
    uint64_t millihertz; /* 0 if not known */
    table stacks;        /* by the stack's id, a sample_sum */
    sample_sum total;
    uint64_t heaviest, longest_period;
} rate_group;

typedef struct {
    diag *log;
    table strings, functions, frames, stacks;
    table firmwares;
    table image_functions; /* the string ids of all function names, sampled or not */
    table other_names;
    bool lacks_other_names; /* it was saved from an ELF before they were kept */
    table stand_ins;  /* by a function's id, the function that a comparison shows in its place */
    table recordings; /* see recordings.h */
    repeat_sums repeats;
    sample_sum total;
    uint64_t heaviest; /* the most periods that one sample stands for; at least 1 */
    uint64_t dumps;
    bool has_further_cpus; /* some stack's CPU is not 0 */
    /* As the readers have found; a saved profile does not say. */
    bool has_input_with_cpus, has_input_without_cpus;
    uint64_t rate_millihertz; /* of the periods; 0 if no capture gave one */
    uint64_t rated_samples;   /* those whose periods have that rate */
    uint64_t longest_period;  /* the slowest capture's, in periods; 1 unless their rates differ */
    VEC(rate_group) rates;    /* while the captures are read; see rates.h */
    uint64_t iterations;      /* the marks that --per divides times by; 0 without it */
    bool iterates_on_several_cpus;
    text time_options; /* the --from, --to and --phase that it was read with */
    timeline times;
    bool has_untimed_samples; /* that are not on the timeline; known only with DETAIL_TIMES */
    sampler_timing timing;
    doubt_list doubts;
    id_list scratch;
} profile;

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
/* A firmware is listed once, with its checksum if any dump has confirmed one. */
bool profile_add_firmware(profile *model, const char *name, const char *build_id,
                          const char *checksum);
bool profile_add_image_function(profile *model, span name);
bool profile_add_other_name(profile *model, other_name added);
/* Each of the samples stands for one period. */
bool profile_count(profile *model, id stack_id, tally added);
/* For samples that profile_count has just added: gives them the periods and squares in `counted`.
 * The caller raises model->heaviest. */
bool profile_set_periods(profile *model, id stack_id, sample_sum counted);
/* For some of a stack's samples, which stood for the periods in `old` so far. */
bool profile_replace_periods(profile *model, id stack_id, sample_sum old, sample_sum replacement);
void profile_forget_rate_groups(profile *model);
/* Periods a second, by which they become time. 0 if the rate of some sample is not known. */
double profile_period_rate(const profile *model);
/* The same if it is the rate of every capture, and otherwise 0. */
double profile_rate(const profile *model);

static inline bool has_unlike_rates(const profile *model) {
    return model->longest_period > 1;
}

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

static inline const other_name *other_name_at(const profile *model, id index) {
    return table_key(&model->other_names, index);
}

stack stack_at(const profile *model, id index);

typedef struct {
    uint64_t frames, unknown_frames; /* summed over all samples */
    uint64_t unknown_samples;        /* with at least one unknown frame */
    uint64_t truncated, approximate; /* samples */
    uint64_t truncated_by[TRUNCATION_COUNT];
} stack_quality;

stack_quality profile_quality(const profile *model);

#endif
