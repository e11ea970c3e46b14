/* What one pass over a function's instructions shows: their boundaries, and where they lead. */
#ifndef SCFW_IMAGE_ROUTINE_H
#define SCFW_IMAGE_ROUTINE_H

#include "image/image.h"

/* One byte of `marks` for each byte of code. The bits above these are the resolver's. */
enum { MARK_SIZE = 0x0f /* of the instruction that starts here; 0 inside one and in data */ };

typedef struct routine {
    uint8_t *marks; /* NULL where there is no code to read */
    bool is_sure;   /* the pass cannot have lost step with the instructions */
    bool jumps_anywhere, calls_anywhere, returns_from_trap;
    bool saves_link, sets_frame;
    id_list jumps_to, calls; /* symbol indexes */

} routine;

/* NULL when memory runs out. */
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
