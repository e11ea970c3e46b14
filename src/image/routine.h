/* What one pass over a function's instructions shows: their boundaries, and where they lead. */
#ifndef SCFW_IMAGE_ROUTINE_H
#define SCFW_IMAGE_ROUTINE_H

#include "image/image.h"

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
    bool returns_from_trap;
    bool saves_link;  /* it stores the link register on the stack */
    bool sets_frame;  /* it sets the frame pointer from SP */
    id_list jumps_to; /* indexes of the symbols that it jumps or runs into */
    id_list calls;    /* indexes of the symbols that it calls directly */
} routine;

/* Belongs to the image. NULL when memory runs out. */
routine *routine_of(image *program, const symbol *function);
void routines_free(image *program);

/* Whether the instruction that ends at `address` is a call; `call` is FLOW_INVALID if the image
 * has no code to tell by. A call whose target is not known is indirect. */
bool call_before(image *program, uint64_t address, instruction *call);

typedef enum { REACH_NO, REACH_MAYBE, REACH_YES } reach;

/* Whether `call` can lead into `function`, by jumps and at most `more_calls` further calls. */
bool call_reach(image *program, const instruction *call, const symbol *function,
                unsigned more_calls, reach *answer);

#endif
