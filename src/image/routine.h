/* What one pass over a function's instructions shows: their boundaries, and where they lead. */
#ifndef SCFW_IMAGE_ROUTINE_H
#define SCFW_IMAGE_ROUTINE_H

#include "image/exception_index.h"

/* The bits of a mark that hold the size of the instruction that starts there. No instruction is
 * longer than x86's 15 bytes. */
enum { MARK_SIZE = 0x0f };

typedef struct routine {
    /* One for each byte of the function; 0 inside an instruction and in data. NULL where there is
     * no code to read. */
    uint8_t *marks;
    bool is_sure; /* the pass cannot have lost step with the instructions */
    /* It has a jump, or a call, whose target is not known. */
    bool jumps_anywhere, calls_anywhere;
    bool returns, returns_from_trap;
    bool saves_link;  /* it stores the link register on the stack */
    bool loads_link;  /* it loads that from the stack */
    bool saves_frame; /* it stores the frame pointer on the stack */
    bool sets_frame;  /* it sets the frame pointer from SP */
    bool lowers_sp;   /* by a constant */
    bool loads_sp;    /* with a value that is not known to come from SP or the frame pointer */
    bool is_called;   /* directly; use is_called_directly, which fills this in */
    /* Of a function that calls through a pointer, as with -mlong-calls. Filled in likewise. */
    bool is_in_literal_pool;
    bool knows_if_called;
    index_entry_kind index_entry;
    id_list jumps_to;                /* indexes of the symbols that it jumps or runs into */
    id_list calls;                   /* indexes of the symbols that it calls directly */
    const symbol *saver;             /* the routine that it calls to save its registers, or NULL */
    struct entry_paths *entry_paths; /* one block, which entry_path.c fills when it is needed */
} routine;

/* As longjmp and a thread switch do: it keeps no frame, and leaves on another stack. */
static inline bool switches_stacks(const routine *known) {
    return known->loads_sp && !known->saves_link && !known->sets_frame;
}

/* For routine_of. */
routine *add_routine(image *program, const symbol *function);

/* Belongs to the image. NULL when memory runs out. */
static inline routine *routine_of(image *program, const symbol *entry) {
    routine *known = program->routines ? program->routines[entry - program->symbols.at] : NULL;
    return known ? known : add_routine(program, entry);
}

void routines_free(image *program);

/* Whether the instruction that ends at `address` is a call; `call` is FLOW_INVALID if the image
 * has no code to tell by. A call whose target is not known is indirect. */
bool call_before(image *program, uint64_t address, instruction *call);

/* Library code without frame pointers leaves frames out of a chain. Allowing for more of them would
 * excuse deeper libraries, but would let more wrong calls lead anywhere. */
enum { NO_MISSING_FRAMES = 0, MISSING_LIBRARY_FRAMES = 3 };

typedef enum { REACH_NO, REACH_MAYBE, REACH_YES } reach;

/* Whether `call` can lead into `function`, by jumps and at most `more_calls` further calls. */
bool call_reach(image *program, const instruction *call, const symbol *function,
                unsigned more_calls, reach *answer);
/* The same from inside `first`. */
bool function_reach(image *program, const symbol *first, const symbol *function,
                    unsigned more_calls, reach *answer);

/* Bounds the time of one search, which is quadratic in it. A search that meets more functions
 * answers "maybe", which is never wrong. */
enum { REACH_SEARCH_LIMIT = 128 };

typedef struct {
    const symbol *at[REACH_SEARCH_LIMIT];
    size_t count;
} function_list;

/* `first`, and the functions that it is known to jump on to. */
bool functions_entered(image *program, const symbol *first, function_list *entered);

/* Whether the symbol is the one that names the code at its start. */
bool names_code(const image *program, const symbol *entry);

/* Whether a direct call anywhere in the image leads into the function. Reads all code, once. */
bool is_called_directly(image *program, const symbol *function, bool *answer);

#endif
