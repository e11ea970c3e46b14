/* A profile as the user asked to see it: labelled, filtered and merged. */
#ifndef SCFW_PROFILE_VIEW_H
#define SCFW_PROFILE_VIEW_H

#include "base/pattern.h"
#include "base/text.h"
#include "profile/cpus.h"
#include "profile/profile.h"

typedef struct {
    bool raw_names;      /* as the symbol table spells them */
    bool keep_recursion; /* adjacent frames of one function stay apart */
    bool inlines;        /* inlined frames are shown */
    bool lines;          /* labels end in (file:line) */
    bool by_thread;      /* the thread is the root */
    bool by_cpu;         /* the CPU is the root, below the thread */
    bool mark_kernel;    /* labels of kernel functions end in _[k] */
    bool no_process;     /* a Linux process is not the root */
    bool no_idle;        /* idle samples are dropped */
    uint64_t max_stack;  /* 0: all */
    pattern_list focus, ignore, threads, idle;
    cpu_list cpus; /* to keep; empty: all */
} view_options;

/* The thread of an interrupt that names none. No string has this id. */
#define INTERRUPT_THREAD (NO_ID - 1)

/* What one output format asks of the view. */
enum {
    VIEW_FOLDED_NAMES = 1,  /* no label breaks the folded format */
    VIEW_SPLIT_INLINED = 2, /* an inlined frame's label differs from a called one's */
    VIEW_SPLIT_THREADS = 4, /* equal paths of different threads stay apart */
    VIEW_SPLIT_TASKS = 8,   /* a canonical copy keeps the ids of perf's processes */
    VIEW_WHOLE_STACKS = 16, /* --max-stack cuts nothing off */
    VIEW_SPLIT_CPUS = 32,   /* equal paths of different CPUs stay apart, if there are several */
    /* The same, but not those of Linux processes, which wander over dozens. */
    VIEW_SPLIT_FIRMWARE_CPUS = 64,
    /* An approximate stack has the root [guessed]. Formats that scripts read do without it. */
    VIEW_MARKS_GUESSES = 128,
};

/* A frame as it is shown. Frames with the same text share one. */
typedef struct {
    id function; /* NO_ID for a thread, a CPU, [truncated] or [guessed] */
    bool inlined;
    bool is_focused, is_ignored, is_idle; /* it matches that option's patterns */
    bool is_unknown;                      /* [unknown] or [truncated] */
} label;

typedef struct {
    const profile *model;
    const view_options *options;
    unsigned style;          /* VIEW_ flags */
    const table *qualifiers; /* in a comparison: by name, the FUNCTION_SHOWS_ flags to use */
    table labels;            /* by text */
    table paths;             /* by thread, CPU and labels; the values are sample_sums */
    sample_sum total;
    bool has_several_cpus; /* the profile has; set by view_fill */
    sample_sum idle;       /* of the samples that passed the other filters */
    sample_sum guessed;    /* those of `total` whose stacks are approximate */
    id_list frame_labels;  /* by frame; NO_ID until it is first asked for */
    id_list key;           /* of the path being built */
    text scratch;          /* the text of the label being built */
} view;

typedef struct {
    id thread;        /* a string, INTERRUPT_THREAD or NO_ID */
    id cpu;           /* its number, or NO_ID where CPUs are merged */
    const id *labels; /* root first */
    size_t depth;
    sample_sum total;
} call_path;

/* A view with no paths, for view_select. */
view view_empty(const profile *model, const view_options *options, unsigned style);
bool view_fill(view *shown);
void view_free(view *shown);

typedef struct {
    id path; /* NO_ID if the filters leave the stack out */
    bool is_idle;
} found_path;

/* After view_fill: the path that a stack with samples has become. */
bool view_find_path(view *shown, const stack *sampled, found_path *found);

/* How many of a stack's frames the filters keep, from the leaf. *kept is false for none of it. */
bool view_select(view *shown, const stack *sampled, size_t *depth, bool *kept);
/* After view_select: adds the labels that are no frame's, such as a thread or a CPU, to shown->key.
 */
bool view_push_roots(view *shown, const stack *sampled, size_t kept_depth);
/* The frame's own, or in a comparison the one that stands in for it. */
const function *view_function_of(const view *shown, const frame *step);
/* NO_ID on failure. */
id view_label_of_frame(view *shown, id frame_id);
/* Whether a frame appears in this view. */
bool view_shows(const view *shown, id frame_id);
/* The thread's name, "[interrupt]", or NULL. */
const char *thread_name(const profile *model, stack_owner owner);

static inline const char *label_text(const view *shown, id index) {
    return table_key(&shown->labels, index);
}

static inline const label *label_at(const view *shown, id index) {
    return table_value(&shown->labels, index);
}

/* Its function's name without any qualifier, or NULL if the label is no function's. */
const char *label_function_name(const view *shown, id label_id);

call_path path_at(const view *shown, id index);

/* No path is empty. */
static inline id path_leaf(const call_path *path) {
    return path->labels[path->depth - 1];
}

/* NULL for NO_ID. */
const char *thread_text(const view *shown, id thread);

static inline const char *path_thread(const view *shown, const call_path *path) {
    return thread_text(shown, path->thread);
}

#endif
