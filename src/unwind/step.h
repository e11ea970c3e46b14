/* One step of unwinding: from a function's registers to those of its caller. */
#ifndef SCFW_UNWIND_STEP_H
#define SCFW_UNWIND_STEP_H

#include "unwind/site.h"
#include "unwind/snapshot.h"

typedef struct {
    snapshot_registers registers; /* SNAPSHOT_NOTHING where a value is not known */
    site *code;                   /* at the PC */
    /* The frame below is the register-saving routine of this function, so what this function's
     * rule seeks on the stack is still in the registers. */
    bool is_being_saved;
} stack_frame;

/* The unwinding of one snapshot. */
typedef struct {
    site_cache *cache;
    stack_view stack; /* a step drops the words below the frame that it starts from */
    stack_frame frame;
    bool in_handler;     /* elsewhere, what looks like EXC_RETURN is a small negative number */
    bool is_whole_stack; /* the target scanned up to the stack's top */
} frame_cursor;

typedef enum {
    STEP_TAKEN,   /* by a rule */
    STEP_GUESSED, /* taken, without a rule */
    STEP_AT_ROOT, /* the function has no caller */
    STEP_FAILED,  /* its caller was not found */
    STEP_NO_MEMORY,
} step_result;

/* If the step is taken or guessed, `frame` is now the caller's. */
step_result step_to_caller(frame_cursor *walk);

#endif
