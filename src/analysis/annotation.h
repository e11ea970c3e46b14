/* Counts the samples of chosen functions by source line and by instruction. */
#ifndef SCFW_ANALYSIS_ANNOTATION_H
#define SCFW_ANALYSIS_ANNOTATION_H

#include "profile/view.h"
#include "source/frame_image.h"

/* Of a function, a line or an instruction. A sample counts once, however often it recurs. */
typedef struct {
    sample_sum self;  /* taken in its code, or in code that was inlined there */
    sample_sum calls; /* the others, which were taken in a call that it made */
    id stacks_seen;   /* while counting: one more than the last stack that was added */
} code_samples;

typedef struct {
    id inlined_at; /* the line's index; NO_ID for a line of the function itself */
    id label;      /* of the function that it is a line of */
    id source;     /* a string, or NO_ID */
    uint32_t number;
} line_key;

typedef struct {
    line_key key;
    id index;
    id frame; /* one of those at this line */
    code_samples samples;
} counted_line;

typedef struct {
    uint64_t start; /* of the symbol; the compiler may have made several of one function */
    uint64_t address;
    id function;
    /* The call's size is not known, so `address` is that of its last byte. */
    uint32_t is_end_of_call;
} instruction_key;

typedef struct {
    instruction_key key;
    code_samples samples;
} counted_instruction;

typedef struct {
    const char *name;
    id label;
    bool is_wanted; /* it matches a pattern, or a function that was inlined into it does */
    code_samples samples;
    uint64_t masked; /* of the samples in its calls, those that were taken late in its own code */
    table lines;     /* by line_key, a counted_line */
    table instructions; /* by instruction_key, a counted_instruction */
} annotated_function;

typedef struct {
    view_options naming;
    view names;                        /* has the labels */
    VEC(annotated_function) functions; /* the chosen ones, hottest first */
    size_t functions_left_out;         /* by the limit */
    table images;                      /* by the string in a function's `image`, its ELF or NULL */
    id_list function_of_label;         /* an index in `functions`, or NO_ID */
} annotation;

typedef struct {
    view *shown; /* for its filters */
    const catalog *symbols;
    const pattern_list *wanted; /* empty: the functions with self samples */
    uint64_t limit;             /* of functions; 0: all */
} annotation_request;

/* Free the result whether or not this succeeds. It must not be moved. */
bool annotate(annotation *counted, const annotation_request *request);
void annotation_free(annotation *counted);

/* For an entry of `images`. */
image *annotated_image(const annotation *counted, id entry);
/* For the function of a counted instruction. NULL if no ELF fits it. */
image *image_of_function(const annotation *counted, id function_id);

#endif
